"""Where an unrolled kernel keeps its sums on a Cortex-M0, which can compute in only eight registers."""

_LOW_SUMS = 3  # so many fit the low registers, beside the work on an input
_MOST_HIGH_SUMS = 4


def high_sums(count: int) -> int:
    """How many of so many sums stay in high registers, which can only be added to."""
    return min(max(count - _LOW_SUMS, 0), _MOST_HIGH_SUMS)
