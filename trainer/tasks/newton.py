"""Penalised logistic regression by Newton's method."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import expit

from ..support.frozen import Bools, Floats

# Some of the rows: a design matrix with a row per coefficient, a fixed part of each logit, and the labels.
Block = tuple[Floats, Floats | float, Bools]
Blocks = Callable[[], Iterable[Block]]


def newton(
    blocks: Blocks, penalty: Floats, start: Floats, signed: int = 0, tolerance: float = 1e-2
) -> Floats:
    """Minimise the log loss plus `b' penalty b / 2`. The last `signed` coefficients stay at or above zero.

    `tolerance` is the promised gain, in nats, below which a step is the last.
    """
    coefficients, best, step = start, np.inf, np.zeros(len(start))
    for _ in range(60):
        loss, gradient, hessian = (
            coefficients @ penalty @ coefficients / 2,
            penalty @ coefficients,
            penalty.copy(),
        )
        for design, offsets, positive in blocks():
            logits = coefficients @ design + offsets
            chance = expit(logits)
            loss -= np.log(np.where(positive, chance, 1 - chance) + 1e-300).sum()
            gradient += design @ (chance - positive)
            weighted = design * np.sqrt(chance * (1 - chance))
            hessian += weighted @ weighted.T
        if loss > best:
            step /= 2
            coefficients = coefficients - step
            continue
        best, step = float(loss), _minimum(hessian, hessian @ coefficients - gradient, signed) - coefficients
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
