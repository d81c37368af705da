"""Multiplying by a real number in C, as `Segment.rise` does in Python."""

from ...trainer.scorers.segment import Segment

FRACTION_BITS = 16


def plus_fraction(prefix: str, steps: str, segment: Segment) -> str:
    """` + ...` for the fractional part of the rise over `steps`, or nothing if the slope is whole."""
    if not segment.fraction:
        return ""
    if segment.drop:
        steps = f"{steps} >> {segment.drop}"
    return f" + ({prefix}_times({steps}, {segment.fraction}u) >> {FRACTION_BITS - segment.drop})"
