"""95% confidence intervals of shares and of means. One subject's rows are alike, so they count as one draw."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..support.arrays import Bools, Floats, Ints

UPPER = 0.975
_RESAMPLES = 2_000
_MOST_SUBJECTS = 1_000  # more are merged, which leaves them independent and the work bounded
_FEW_SUBJECTS = 5  # resampling fewer shows too little of how subjects differ
_BLOCKS = 20


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def covering(self, low: float, high: float) -> "Estimate":
        return Estimate(self.value, max(0.0, min(self.low, low)), min(1.0, max(self.high, high)))


def blocks_of_time(rows: int) -> Ints:
    """What stands for the subjects of a single recording."""
    return np.arange(rows) * _BLOCKS // rows


def wilson(share: float, trials: int) -> Estimate:
    """Wilson's score interval. scipy.stats has it, but takes longer to import than most evaluations do."""
    if not trials:
        return Estimate(share, 0.0, 1.0)
    hits, z = round(share * trials), float(ndtri(UPPER))
    middle = (hits + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4) / (trials + z**2)
    return Estimate(share, share, share).covering(middle - half, middle + half)


def numbered(subjects: Ints) -> Ints:
    """From 0. A row whose subject is -1 is a subject of its own."""
    own = np.where(subjects < 0, -1 - np.arange(len(subjects)), subjects)
    return np.unique(own, return_inverse=True)[1]


def _standard_errors(values: Floats, subjects: Ints | None) -> list[tuple[float, int]]:
    """Of the mean of `values`, with its degrees of freedom: over the rows, and over any subjects."""
    parts = [(values - values.mean()) / len(values)]
    if subjects is not None:
        parts.append(np.bincount(numbered(subjects), parts[0]))
    return [(math.sqrt(own @ own * len(own) / max(len(own) - 1, 1)), len(own) - 1) for own in parts]


def half_width(values: Floats, subjects: Ints | None) -> float:
    """Of Student's interval around their mean. One subject says nothing of the next, so then it is infinite."""
    errors = _standard_errors(values, subjects)
    return max(float(stdtrit(freedom, UPPER)) * error if freedom else math.inf for error, freedom in errors)


def p_of_zero_mean(values: Floats, subjects: Ints | None) -> float:
    """Student's two-sided p-value. With subjects, it is never below that of the rows."""
    mean, found = abs(float(values.mean())), 0.0
    for error, freedom in _standard_errors(values, subjects):
        if not (mean and freedom):
            return 1.0
        if error:
            found = max(found, 2 * float(stdtr(freedom, -mean / error)))
    return found


class Resampling:
    """Subjects drawn with replacement, many times over. A row whose subject is -1 is a subject of its own."""

    def __init__(self, subjects: Ints) -> None:
        self._subjects = numbered(subjects) % _MOST_SUBJECTS
        self.count = count = int(self._subjects.max()) + 1
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        self._draws = draws.astype(np.float64)

    def per_subject(self, rows: Bools | Floats) -> Floats:
        return np.bincount(self._subjects, rows.astype(np.float64), self.count).astype(np.float64)

    def ratio(self, numerators: Floats, denominators: Floats) -> tuple[Floats, int]:
        """Given each subject's sums: their ratio in every draw, and how many subjects it rests on."""
        with np.errstate(invalid="ignore"):  # a draw may lack a class
            ratios = (self._draws @ numerators) / (self._draws @ denominators)
        return ratios, int(np.count_nonzero(denominators))


def percentiles(resampled: Floats, subjects: int) -> tuple[float, float]:
    """The bootstrap's, taken further out for few subjects as Student's t is. It takes two."""
    tail = ndtr(-math.sqrt(subjects / (subjects - 1)) * stdtrit(subjects - 1, UPPER))
    low, high = np.nanquantile(resampled, [tail, 1 - tail]).tolist()
    return low, high


def over_subjects(of_rows: Estimate, resampled: Floats, subjects: int) -> Estimate:
    """Of a share. The interval is never narrower than that of the rows."""
    found = of_rows
    if subjects > 1:
        found = found.covering(*percentiles(resampled, subjects))
    if subjects < _FEW_SUBJECTS or found.value in (0, 1):  # resampling shows no spread, yet there is some
        each_once = wilson(found.value, subjects)
        found = found.covering(each_once.low, each_once.high)
    return found
