"""Whether two models make as many errors as each other."""

import numpy as np

from ...support.arrays import Bools, Ints


def mcnemar(first_right: Bools, second_right: Bools, subjects: Ints | None = None) -> float:
    """The exact two-sided p-value, from the rows that only one of two models gets right.

    With subjects, it is never below that of the same test on each subject's surplus of right answers.
    """
    from scipy.stats import binomtest, chi2  # slow to import, and verifying compares no models

    surplus = first_right.astype(np.int64) - second_right
    if not surplus.sum():
        return 1.0
    p = float(binomtest(int(np.count_nonzero(surplus > 0)), int(np.count_nonzero(surplus))).pvalue)
    if subjects is None:
        return p
    each = np.bincount(subjects, surplus)
    return max(p, float(chi2.sf(each.sum() ** 2 / (each**2).sum(), 1)))
