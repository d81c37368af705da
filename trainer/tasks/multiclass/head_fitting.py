"""From out-of-fold scores to a calibration."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from ...heads.softmax import Softmax
from ...support.arrays import Floats, Ints

# Light, and enough to keep the slope and the offsets finite when the classes are apart.
_PENALTY = 0.05
_PRIOR_ROWS = 0.5  # added to each class, since the rows may lack one


def calibrate(scores: Floats, truth: Ints, weights: Floats) -> Softmax:
    """The likeliest slope, of zero or more, and offsets. A row of each class stands for its `weights` in rows."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    means = centred.mean(axis=0)
    scale = float((centred - means).std()) or 1.0
    standard, rows = (centred - means) / scale, np.arange(len(truth))
    counts = np.bincount(truth, minlength=scores.shape[1])
    prior = np.log(counts + _PRIOR_ROWS)
    own_total = standard[rows, truth].sum()

    def loss(unknowns: Floats) -> tuple[float, Floats]:
        """Of the slope, and of how far each offset is from the prior's."""
        logs = log_softmax(unknowns[0] * standard + prior + unknowns[1:], axis=1)
        chances = np.exp(logs)
        gradient = np.append(np.vdot(chances, standard) - own_total, chances.sum(axis=0) - counts)
        total = _PENALTY * (unknowns @ unknowns) / 2 - logs[rows, truth].sum()
        return float(total), gradient + _PENALTY * unknowns

    bounds = [(0, None)] + [(None, None)] * len(counts)
    best = minimize(loss, np.append(1.0, np.zeros(len(counts))), jac=True, method="L-BFGS-B", bounds=bounds).x
    slope = best[0] / scale
    offsets = prior + best[1:] - slope * means + np.log(weights)
    return Softmax(slope=slope, offsets=(offsets - offsets.max()).tolist())
