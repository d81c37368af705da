"""The scale that ties an integer score to its float score."""

import math

from ..support.frozen import require

_USABLE = 0.99 * 2**31  # of a signed 32-bit number; the rest is room for rounding
_NEGLIGIBLE = 1e-200


def headroom(outputs: int) -> int:
    """How many times the peak must fit 32 bits. Of several classes, an explanation subtracts two leads."""
    return 1 if outputs == 1 else 4


def finest_bits(peak: float, kept: int | None = None, outputs: int = 1) -> int:
    """The largest scale at which `peak` fits 32 bits, or an earlier model's scale that is to be `kept`."""
    finest = math.floor(math.log2(_USABLE / headroom(outputs) / peak)) if peak > _NEGLIGIBLE else 0
    if kept is None:
        return finest
    require(
        kept <= finest or peak <= _NEGLIGIBLE,
        f"its scores are too large for the old model's {kept} fraction bits. Train without --like",
    )
    return kept


def require_rounded(follows: bool, part: str) -> None:
    require(follows, f"the integer {part} does not follow from the float model")
