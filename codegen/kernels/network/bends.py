"""The tables of the inputs that feed a network along curves."""

from dataclasses import dataclass
from itertools import accumulate

from ....trainer.scorers.network.feeds import BEND_BITS, IntegerBends
from ....trainer.scorers.network.scorer import IntegerNetwork
from ...c.rom import Column, Rom, array
from ...interface import Interface
from ..polylines import Polylines, polylines


@dataclass(frozen=True)
class Bends:
    lines: Polylines
    missing: Rom
    firsts: list[int]  # each input's first line, and then their end
    extra_bits: int = BEND_BITS

    @property
    def columns(self) -> dict[str, Column]:
        """For the table of inputs."""
        return {
            "first_line": Column(self.firsts[:-1], "the first of its curves"),
            "end_line": Column(self.firsts[1:], "the one after its last"),
        }


def bends_of(interface: Interface, scorer: IntegerNetwork) -> Bends | None:
    curved = {index: feed for index, feed in enumerate(scorer.feeds) if isinstance(feed, IntegerBends)}
    if not curved:
        return None
    notes = [interface.fields[index].input.name for index, feed in curved.items() for _ in feed.lines]
    lines = [line for feed in curved.values() for line in feed.lines]
    missing = [activation for feed in curved.values() for activation in feed.missing]
    widths = [curved[index].width if index in curved else 0 for index in range(len(scorer.feeds))]
    return Bends(
        lines=polylines(interface.prefix, "bend", lines, notes),
        missing=array(interface.prefix, "bend_missing", missing, notes),
        firsts=list(accumulate(widths, initial=0)),
    )
