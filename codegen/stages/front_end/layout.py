"""Where the front end keeps things: a number for each stage, word of signs, detector and tally."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ....trainer.signals.features import Feature
from ....trainer.signals.front_end import FEW_HOPS, FrontEnd
from ....trainer.signals.streams import Stage, Stream
from ....trainer.signals.tallies import OF_BEATS, OF_SIGNS, Detector, Tally
from ....trainer.signals.words import describe_feature, describe_stream
from ...c.literals import narrowest_unsigned

Item = TypeVar("Item", bound=Hashable)

WORD_BITS = 32
WORD_TOP = 2**WORD_BITS - 1
# A narrower type for some tallies takes one more loop, which is about 32 bytes of flash.
_LEAST_RAM_SAVED = 24
_BYTES = {"uint32_t": 4, "uint16_t": 2, "uint8_t": 1}


@dataclass(frozen=True)
class Group:
    """Tallies that lie side by side, and whose earlier hops are kept and combined alike."""

    is_sum: bool  # or else the window's tally is the most of its hops'
    type: str
    first: int
    tallies: list[Tally]


def _numbered(items: Iterable[Item]) -> dict[Item, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


class Layout:
    """Every tally starts a hop at 0. So a least one is kept as its distance below a ceiling, which is a most."""

    def __init__(self, front_end: FrontEnd) -> None:
        self.front_end, self.scaling = front_end, front_end.scaling
        self.read, self.hops = front_end.pace.thinned, front_end.pace.hops
        tallies = list(dict.fromkeys(tally for feature in front_end.features for tally in feature.tallies))
        streams = [stream for tally in tallies for stream in tally.streams]
        self.sources: list[tuple[int, ...]] = sorted({stream.channels for stream in streams})
        stages = {stage for stream in streams for stage in stream.stages}
        # In this order, a stage follows the one that feeds it.
        self.stages = _numbered(sorted(stages, key=lambda stage: (stage.channels, stage.shifts)))
        self.groups = self._grouped(tallies)
        self.has_running_sums = self.hops > FEW_HOPS and any(group.is_sum for group in self.groups)
        self.tallies = _numbered(tally for group in self.groups for tally in group.tallies)

    @cached_property
    def of_signs(self) -> list[Tally]:
        return [tally for tally in self.tallies if tally.kind in OF_SIGNS]

    @cached_property
    def signed(self) -> list[Stream]:
        """The streams whose signs are kept."""
        return sorted({stream for tally in self.of_signs for stream in tally.streams}, key=self.number)

    @cached_property
    def lagged(self) -> list[Stream]:
        """Those of them that some tally looks back on."""
        others = {tally.other for tally in self.of_signs if tally.lag}
        return [stream for stream in self.signed if stream in others]

    @cached_property
    def delayed(self) -> list[Stream]:
        """Those whose earlier signs are kept too, since a lag reaches back beyond one word."""
        others = {tally.other for tally in self.of_signs if self.reaches_back(tally)}
        return [stream for stream in self.signed if stream in others]

    @cached_property
    def detectors(self) -> dict[tuple[Stream, Detector], int]:
        return _numbered((t.stream, t.detector) for t in self.tallies if t.kind in OF_BEATS and t.detector)

    @property
    def counted_bytes(self) -> int:
        """Of a word of signs. A short hop fills only the lowest, and fewer are quicker to count."""
        return next((size for size in (1, 2) if self.read.hop <= 8 * size), WORD_BITS // 8)

    def reaches_back(self, tally: Tally) -> bool:
        return min(self.read.hop, WORD_BITS) + tally.lag > WORD_BITS

    def number(self, stream: Stream) -> int:
        """Of its last stage."""
        return self.stages[stream.stages[-1]]

    def ceiling(self, tally: Tally) -> int:
        """Of a least tally. From the top of a word, the distance is one instruction and needs no constant."""
        is_in_words = self.hops == 1 or any(tally in g.tallies for g in self.groups if g.type == "uint32_t")
        return WORD_TOP if tally.kind == "least" and is_in_words else tally.top(self.scaling)

    def stream_words(self, stream: Stream) -> str:
        return describe_stream(stream, self.front_end)

    def level_words(self, stage: Stage) -> str:
        if stage.shift == 0:
            return f"the last value of {self.stream_words(stage.input)}"
        slow = Stream(channels=stage.channels, smoothing=stage.shifts)
        return f"{self.stream_words(slow)}, times {2**stage.shift}"

    def tally_words(self, tally: Tally) -> str:
        parts = vars(tally).copy()
        return describe_feature(Feature(pool=parts.pop("kind"), **parts), self.front_end)

    def _hop_top(self, tally: Tally) -> int:
        """A sum over samples is smaller for a hop than for a window. A sum of intervals need not be."""
        is_per_sample = tally.combination == "sum" and tally.kind != "change"
        return tally.top(self.scaling) // (self.hops if is_per_sample else 1)

    def _grouped(self, tallies: list[Tally]) -> list[Group]:
        groups: list[Group] = []
        # What is updated for every sample comes first, where Thumb-1 reaches it in one instruction.
        for is_sum in False, True:
            own = [tally for tally in tallies if (tally.combination == "sum") == is_sum]
            own.sort(key=lambda tally: tally.kind in OF_SIGNS)
            types = {tally: narrowest_unsigned(self._hop_top(tally)) for tally in own}
            before = None
            for type, size in _BYTES.items():
                members = [tally for tally in own if types[tally] == type]
                if not members:
                    continue
                if (
                    before
                    and len(members) * (self.hops - 1) * (_BYTES[before.type] - size) < _LEAST_RAM_SAVED
                ):
                    before.tallies.extend(members)
                else:
                    before = Group(is_sum, type, sum(len(group.tallies) for group in groups), members)
                    groups.append(before)
        return groups
