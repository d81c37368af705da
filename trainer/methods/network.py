"""One small hidden layer of ReLUs.

A wide network is fitted once, to all features. Each plan then keeps some of its inputs and units, and refits those.
"""

from collections.abc import Sequence

import numpy as np

from ..data.dataset import Sample
from ..data.folds import limit_rows
from ..errors import InputError
from ..scorers import Network
from ..scorers.network.layers import MOST_UNITS, Layer
from ..support.arrays import Floats, Ints
from .feeding import feed_of
from .method import Fit, Method, Offer, Plan
from .perceptron import Perceptron, Problem

_WIDE = 16  # hidden units of the network that all plans start from
_MOST_HIDDEN = 64
# `decay` times half a weight's square is added to the loss, in proportion to the noise that the fit leaves.
_STRONG, _MIDDLING, _WEAK = 12.0, 5.0, 2.0
_LEAST_NOISE = 0.01
# On few rows the penalty can pull every weight to 0. It is then eased, until the scores' standard deviation,
# in log-odds or in the target's own, shows that something is left.
_EASINGS, _FADED = (1, 1 / 3, 1 / 9, 1 / 27), 0.1
_LEAST_USE = 0.05  # of an activation, beside the average one; keeps its penalty finite
_MOST_MARKED = 15  # activations of one categorical feature
_CATEGORY_SPREAD = 0.5  # stands for a category's standard deviation, so that a rare one is shrunk more
_LEAST_SPREAD = 0.02  # of a ramp's activation
_MOST_ROWS = 20_000

# Evaluations of the loss. The penalties are set anew before each round.
_WIDE_ROUNDS = 40, 60, 80
_REFIT_PER_UNIT = 14
_LEAST_EFFORT = 0.25  # the share of those that any table gets
_AFFORDABLE_CELLS = 600_000  # rows times activations, where an output counts as several
_CELLS_PER_OUTPUT = 10
_TWO_CLASS_ROWS = 3_000  # two classes need fewer steps, and get the full effort only from so many rows on

# Of the speed kernel. A feature or a hidden unit has its own code in the next layer.
_FIXED_BYTES = 600
_FEATURE_BYTES = 65
_UNIT_BYTES = 18
_WEIGHT_BYTES = 2


class _Fitting:
    def __init__(self, sample: Sample) -> None:
        if len(sample.truth) > _MOST_ROWS:
            sample = sample.take(limit_rows(sample.task.strata(sample.truth), sample.seed, _MOST_ROWS))
        self._sample, self._loss = sample, sample.task.loss(sample.truth)
        widest = int(np.clip(MOST_UNITS // len(sample.features), 1, _MOST_MARKED))
        self._feeds = [feed_of(feature, widest) for feature in sample.features]
        # For each activation, its feature.
        self._owners = np.repeat(np.arange(len(self._feeds)), [feed.width for feed in self._feeds])
        pairs = zip(self._feeds, sample.features, strict=True)
        fed = np.vstack([feed(feature.values) for feed, feature in pairs])
        of_category = np.array([feature.categories > 0 for feature in sample.features])[self._owners]
        self._means = fed.mean(axis=1)
        self._spreads = np.where(of_category, _CATEGORY_SPREAD, fed.std(axis=1).clip(min=_LEAST_SPREAD))
        self._design = np.ones((len(fed) + 1, len(sample.truth)), dtype=np.float32)
        self._design[:-1] = (fed - self._means[:, np.newaxis]) / self._spreads[:, np.newaxis]
        self._wide: dict[int, tuple[Perceptron, float]] = {}

    def _evaluations(self, in_full: int) -> int:
        rows = len(self._sample.truth)
        effort = _AFFORDABLE_CELLS / (rows * (len(self._owners) + _CELLS_PER_OUTPUT * self._loss.outputs))
        if self._sample.task.has_two_classes:
            effort = min(effort, rows / _TWO_CLASS_ROWS)
        return round(in_full * float(np.clip(effort, _LEAST_EFFORT, 1)))

    def _fit_wide(self, units: int) -> tuple[Perceptron, float]:
        """The network, and the noise that it leaves."""
        if units not in self._wide:
            for easing in _EASINGS:
                self._wide[units] = network, _ = self._fit_eased(units, easing)
                if network.deviation(self._design) > _FADED:
                    break
        return self._wide[units]

    def _fit_eased(self, units: int, easing: float) -> tuple[Perceptron, float]:
        """The noise, and so every penalty, is taken `easing` times."""
        sample = self._sample
        # The more weights for each row, the more the fitted rows understate the noise.
        noise = understated = easing * (1 + units * len(self._owners) / len(sample.truth))
        problem = Problem(self._design, sample.truth, self._loss)
        start = self._loss.start(sample.truth)
        network = Perceptron.random(len(self._owners), units, self._loss.outputs, start, sample.seed)
        relative = np.ones(len(self._owners))
        for evaluations in map(self._evaluations, _WIDE_ROUNDS):
            network = problem.improve(network, _STRONG * noise * relative, _STRONG * noise, evaluations)
            relative = _relative_penalties(network)
            noise = understated * max(problem.dispersion(network), _LEAST_NOISE)
        return network, noise

    def _most_used(self, network: Perceptron, count: int) -> Ints:
        """Features, in their own order."""
        onward = (network.output[:, :-1] ** 2).sum(axis=0)
        use = np.bincount(self._owners, weights=onward @ network.hidden[:, :-1] ** 2)
        return np.sort(np.argsort(-use, kind="stable")[:count])

    def fit(self, plan: Plan) -> Fit:
        units, decay = _options(plan)
        wide, noise = self._fit_wide(max(units, _WIDE))
        columns = self._most_used(wide, len(self._feeds) if self._sample.keeps_all else plan.features)
        taken = np.flatnonzero(np.isin(self._owners, columns))
        design = self._design[[*taken, -1]]
        network = wide.taking(taken).narrowed(design, units)
        if network.hidden.shape != wide.hidden.shape or decay != _STRONG:
            problem, penalty = Problem(design, self._sample.truth, self._loss), decay * noise
            evaluations = self._evaluations(_REFIT_PER_UNIT * max(units, _WIDE // 2))
            network = problem.improve(network, penalty * _relative_penalties(network), penalty, evaluations)

        weights = network.hidden[:, :-1] / self._spreads[taken]
        biases = network.hidden[:, -1] - weights @ self._means[taken]
        layers = [
            Layer(weights=weights.tolist(), biases=biases.tolist()),
            Layer(weights=network.output[:, :-1].tolist(), biases=network.output[:, -1].tolist()),
        ]
        scorer = Network(feeds=[self._feeds[column] for column in columns], layers=layers)
        return Fit(columns.tolist(), self._loss.finished(scorer))


def _relative_penalties(network: Perceptron) -> Floats:
    """The less an activation is used, the more it is shrunk. As in a group lasso, idle ones then fade away."""
    use = np.linalg.norm(network.hidden[:, :-1], axis=0)
    average = float(np.sqrt(np.mean(use**2))) or 1.0
    penalties: Floats = 1 / (use / average + _LEAST_USE)
    return penalties


def _options(plan: Plan) -> tuple[int, float]:
    units, decay = plan.options["units"], plan.options["decay"]
    if units not in range(1, _MOST_HIDDEN + 1):
        raise InputError(f"A network has 1 to {_MOST_HIDDEN} hidden units, not {units!r}.")
    if isinstance(decay, str) or not 0 <= decay < np.inf:
        raise InputError(f"A network's decay is a number of 0 or more, not {decay!r}.")
    return int(units), float(decay)


def fits(sample: Sample, plans: Sequence[Plan]) -> list[Fit]:
    return list(map(_Fitting(sample).fit, plans))


def plans(offer: Offer) -> list[Plan]:
    """Two with every feature, for noisy and for exact tables, and two that cost less."""
    sizes = offer.sizes

    def at_most(features: int) -> int:
        return max((size for size in sizes if size <= features), default=min(sizes))

    every = max(sizes)
    return [
        Plan({"units": _WIDE, "decay": _STRONG}, every),
        Plan({"units": _WIDE, "decay": _WEAK}, every),
        Plan({"units": 8, "decay": _MIDDLING}, at_most(max(8, every // 2))),
        Plan({"units": 4, "decay": _MIDDLING}, at_most(max(5, every // 4))),
    ]


def _weights(plan: Plan, outputs: int) -> float:
    """A category may take more than the one activation that is counted here."""
    return int(plan.options["units"]) * (plan.features + outputs)


def flash(plan: Plan, outputs: int) -> float:
    code = _FIXED_BYTES + _FEATURE_BYTES * plan.features + _UNIT_BYTES * int(plan.options["units"])
    return code + _WEIGHT_BYTES * _weights(plan, outputs)


METHOD = Method(fits, plans, flash, instructions=_weights, keeps_directions=False, gives_curves=False)
