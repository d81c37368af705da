"""The scale that ties an integer score to its float score."""

import math

from pydantic import Field

from ..frozen import Frozen


class Scaled(Frozen):
    """An integer scorer, whose score stands for the float score times 2^bits."""

    bits: int = Field(ge=-900, le=900)


def finest_bits(peak: float) -> int:
    """The largest scale at which `peak` fits a signed 32-bit number, with room for rounding."""
    return math.floor(math.log2(0.99 * 2**31 / peak)) if peak > 1e-200 else 0
