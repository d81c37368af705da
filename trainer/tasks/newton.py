"""Fitting a penalised linear model to a task's loss, by Newton's method."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ..support.arrays import Floats
from .loss import Loss

# Some of the rows: a design matrix with a row per coefficient, a fixed part of each score, and the truth.
Block = tuple[Floats, Floats | float, NDArray[Any]]
_MOST_STEPS = 60


def newton(
    loss: Loss,
    blocks: Callable[[], Iterable[Block]],
    penalty: Floats,
    start: Floats,
    signed: int = 0,
    tolerance: float = 1e-2,
) -> Floats:
    """Minimise the loss plus `b' penalty b / 2`. The last `signed` coefficients stay at or above zero.

    `tolerance` is the promised fall in loss below which a step is the last.
    """
    coefficients, best, step = start, np.inf, np.zeros(len(start))
    for _ in range(_MOST_STEPS):
        gradient, hessian = penalty @ coefficients, penalty.copy()
        total = float(coefficients @ gradient) / 2
        for design, offsets, truth in blocks():
            own, pull, curvature = loss.at(coefficients @ design + offsets, truth)
            weighted = design * np.sqrt(curvature)
            total += own
            gradient -= design @ pull
            hessian += weighted @ weighted.T
        if total > best:  # the last step overshot, so take back half of it
            step /= 2
            coefficients = coefficients - step
            continue
        best = total
        step = _minimum(hessian, hessian @ coefficients - gradient, signed) - coefficients
        coefficients = coefficients + step
        if -gradient @ step < 2 * tolerance:
            break
    return coefficients


def _minimum(hessian: Floats, linear: Floats, signed: int) -> Floats:
    """Of `b' hessian b / 2 - linear' b`. With the Hessian as R'R, the signed part is a least-squares problem."""
    if not signed:
        return np.asarray(np.linalg.solve(hessian, linear), dtype=np.float64)
    root, free = np.linalg.cholesky(hessian).T, len(linear) - signed
    wanted = solve_triangular(root, linear, trans="T", check_finite=False)
    bounded = nnls(root[free:, free:], wanted[free:], maxiter=30 * signed)[0]
    rest = solve_triangular(
        root[:free, :free], wanted[:free] - root[:free, free:] @ bounded, check_finite=False
    )
    return np.concatenate([rest, bounded])
