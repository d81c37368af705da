"""Polylines in C: their knots end to end in one table, and one function that follows any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ...trainer.scorers.polyline import IntegerPolyline
from ..c.literals import wrap
from ..c.rom import Column, Rom, array
from .segments import FRACTION_BITS


@dataclass(frozen=True)
class Polylines:
    """What `polylines.h.j2` prints. The function is NAME_ and then `name`, and takes a line's number and a place."""

    name: str
    firsts: Rom
    knots: Rom
    first_stride: int  # of the search for a knot
    fraction_bits: int = FRACTION_BITS


def polylines(prefix: str, name: str, lines: Sequence[IntegerPolyline], notes: Sequence[str]) -> Polylines:
    segments = [segment for line in lines for segment in line.segments]
    columns = {
        "place": Column([knot for line in lines for knot in line.knots]),
        "height": Column([height for line in lines for height in line.heights]),
        "slope": Column([wrap(segment.slope) for segment in segments], "the rise per step from here on"),
        "fraction": Column([segment.fraction for segment in segments], "what that lacks"),
        "drop": Column(
            [segment.drop for segment in segments], "low bits of the steps that the fraction ignores"
        ),
    }
    counts = [len(line.knots) for line in lines]
    return Polylines(
        name=name,
        firsts=array(prefix, f"{name}_firsts", list(accumulate(counts, initial=0)), notes),
        knots=Rom(prefix, f"{name}_knots", columns),
        first_stride=1 << max(0, (max(counts) - 1).bit_length() - 1),
    )
