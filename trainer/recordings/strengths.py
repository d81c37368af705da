"""How strong a channel is at its quietest and at its loudest. A change of unit moves both, and calm moves only one."""

from collections.abc import Sequence

import numpy as np

from ..model.origin import Strength
from ..support.arrays import Floats

_STRETCH = 128  # samples
_MOST_STRETCHES = 128  # of one part, so that little is kept of a large study
_RARE, _COMMON = 0.01, 0.1  # shares of the stretches
_FACTOR = 4  # more than people differ by, and well under the 9.81 between the closest of the usual units


def stretches_of(values: Floats) -> Floats:
    """A row for some stretches in which the channel moves: their standard deviation and root mean square."""
    length = max(1, min(_STRETCH, len(values)))
    count = len(values) // length
    stretches = values[: count * length].reshape(count, length)[:: 1 + count // _MOST_STRETCHES]
    with np.errstate(over="ignore", invalid="ignore"):  # absurd values get their own message later
        motion = stretches.std(axis=1)
        found = np.column_stack([motion, np.hypot(motion, stretches.mean(axis=1))])
        is_usable = np.isfinite(found).all(axis=1) & (np.ptp(stretches, axis=1) > 0) & (motion > 0)
    usable: Floats = found[is_usable]
    return usable


def strength_of(parts: Sequence[Floats], share: float = _RARE) -> Strength | None:
    """Beyond each end lies that share of the stretches. Two digits are no patient's value."""
    motions, sizes = np.concatenate(parts).T
    if not len(motions):
        return None
    return float(f"{np.quantile(motions, share):.2g}"), float(f"{np.quantile(sizes, 1 - share):.2g}")


def why_rescaled(trained: Strength, parts: Sequence[Floats]) -> str | None:
    """A common share must lie far beyond one end of training, and nothing may stay near the other end."""
    extreme, common = strength_of(parts), strength_of(parts, _COMMON)
    if extreme is None or common is None:
        return None
    (quiet, loud), (quietest, loudest), (often_quiet, often_loud) = trained, extreme, common
    is_smaller = often_quiet < quiet / _FACTOR and loudest < loud / _FACTOR
    is_larger = often_loud > loud * _FACTOR and quietest > quiet * _FACTOR
    if not (is_smaller or is_larger):
        return None
    return (
        f"it is far {'smaller' if is_smaller else 'larger'} than in training, with a size of {loudest:g} at its "
        f"loudest and moves of {quietest:g} at its quietest, where training had {loud:g} and {quiet:g}"
    )


def is_familiar(trained: Strength, parts: Sequence[Floats]) -> bool:
    """Whether the new data goes no lower than training did, however little it spans."""
    found = strength_of(parts, _COMMON)
    return found is not None and found[0] >= trained[0] / _FACTOR
