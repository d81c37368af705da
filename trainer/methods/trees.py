"""A few small boosted trees. Plans that differ only in their rounds share one ensemble."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..data.dataset import Sample
from ..scorers import SumOfTrees
from ..scorers.trees.tree import FloatSplit, FloatTree
from .boosting import Booster, Grown
from .method import Fit, Method, Offer, Plan


@dataclass(frozen=True)
class _Family:
    """Plans that are the first rounds of one ensemble."""

    features: int | None  # about so many, or None for all that are on offer
    leaves: int
    rate: float
    rounds: tuple[int, ...]
    fewest_rows: int = 0


_FOR_CLASSES = (
    _Family(5, 12, 0.6, (1, 2, 3, 4, 6)),
    _Family(8, 8, 0.6, (1, 2, 3, 4, 6)),
    _Family(None, 5, 0.3, (2, 4, 8, 12, 16, 24, 32)),
    _Family(None, 16, 0.4, (4, 6, 8, 12, 16, 24, 32)),
)
_FOR_ONE_SCORE = (
    _Family(5, 6, 0.3, (2, 4, 8, 12, 16)),
    _Family(5, 32, 0.7, (1, 2, 3, 4, 6, 8), fewest_rows=1000),
    _Family(16, 8, 0.3, (8, 16, 24, 32, 48), fewest_rows=1000),
    _Family(10, 48, 0.45, (6, 8, 10, 13, 16, 22, 32), fewest_rows=1000),
)
_ROWS_PER_VALUE = 5  # towards `fewest_rows`, since a value tells more than one of two labels does
# From this rate on, the ensemble is so short that its first tree is not shrunk at all.
_WHOLE_FIRST_STEP = 0.7
# Inputs are ranked by what they gain in a short ensemble of them all.
_RANKING_ROUNDS, _RANKING_LEAVES, _RANKING_RATE = 4, 12, 0.5

# Of the unrolled kernel on a Cortex-M0, in bytes.
_FIXED_FLASH, _FLASH_PER_INPUT = 250, 20
_FLASH_PER_LEAF = 14  # with its split
_FLASH_PER_LEAF_AND_CLASS, _FLASH_PER_TREE_AND_CLASS = 1, 6  # for each class but the first


def _plans(offer: Offer) -> list[Plan]:
    sizes, rows = offer.sizes, offer.rows * (_ROWS_PER_VALUE if offer.is_value else 1)
    plans = []
    for family in _FOR_ONE_SCORE if offer.outputs == 1 else _FOR_CLASSES:
        if rows >= family.fewest_rows:
            wanted = family.features or max(sizes)
            features = min(sizes, key=lambda size: abs(size - wanted))
            for rounds in family.rounds:
                plan = Plan({"leaves": family.leaves, "rate": family.rate, "rounds": rounds}, features)
                if plan not in plans:
                    plans.append(plan)
    return plans


def _most_inputs(plan: Plan) -> int:
    return min(plan.features, int(plan.options["rounds"]) * (int(plan.options["leaves"]) - 1))


def _flash(plan: Plan, outputs: int) -> float:
    trees, leaves = int(plan.options["rounds"]), int(plan.options["leaves"])
    per_class = leaves * _FLASH_PER_LEAF_AND_CLASS + _FLASH_PER_TREE_AND_CLASS
    per_tree = leaves * _FLASH_PER_LEAF + (outputs - 1) * per_class
    return _FIXED_FLASH + _most_inputs(plan) * _FLASH_PER_INPUT + trees * per_tree


def _instructions(plan: Plan, outputs: int) -> float:
    """An input's check takes about as many as one level of a tree, and twice as many as adding to a class."""
    depth = float(np.log2(int(plan.options["leaves"])))
    return _most_inputs(plan) + int(plan.options["rounds"]) * (depth + outputs / 2)


def _fits(sample: Sample, plans: Sequence[Plan]) -> list[Fit]:
    booster, everything = Booster(sample), list(range(len(sample.features)))
    ranked = everything
    if not sample.keeps_all and any(plan.features < len(everything) for plan in plans):
        ranked = _ranked(booster, everything)
    ensembles: dict[tuple[object, ...], _Ensemble] = {}
    fits = []
    for plan in plans:
        columns = everything if sample.keeps_all else sorted(ranked[: plan.features])
        leaves, rate = int(plan.options["leaves"]), float(plan.options["rate"])
        key = len(columns), leaves, rate
        if key not in ensembles:
            first_rate = 1.0 if rate >= _WHOLE_FIRST_STEP else rate
            ensembles[key] = _Ensemble(booster, columns, booster.rounds(columns, leaves, rate, first_rate))
        fits.append(ensembles[key].fit(int(plan.options["rounds"])))
    return fits


def _ranked(booster: Booster, columns: list[int]) -> list[int]:
    gains = np.zeros(len(columns))
    for grown in islice(
        booster.rounds(columns, _RANKING_LEAVES, _RANKING_RATE, _RANKING_RATE), _RANKING_ROUNDS
    ):
        gains += grown.gains
    ranked: list[int] = np.argsort(-gains, kind="stable").tolist()
    return ranked


class _Ensemble:
    """Grows as far as it is asked to. Columns are numbered as they come into use, so its fits share their trees."""

    def __init__(self, booster: Booster, columns: list[int], rounds: Iterator[Grown]) -> None:
        self._booster, self._rounds, self._first_column = booster, rounds, columns[0]
        self._used = list(columns) if booster.sample.keeps_all else []
        self._trees: list[FloatTree] = []
        self._used_after: list[int] = []  # by round, how many columns

    def fit(self, rounds: int) -> Fit:
        for grown in islice(self._rounds, max(0, rounds - len(self._trees))):
            self._used = list(dict.fromkeys([*self._used, *(split["input"] for split in grown.splits)]))
            self._trees.append(grown.tree(self._used))
            self._used_after.append(len(self._used))
        if trees := self._trees[:rounds]:
            return self._fit_of(trees, self._used[: self._used_after[len(trees) - 1]])
        # Nothing can be split. A model needs an input and a tree, so it gets a tree that adds nothing.
        columns = self._used or [self._first_column]
        feature = self._booster.sample.features[columns[0]]
        if feature.categories:
            split = FloatSplit(input=0, categories=())
        else:
            split = FloatSplit(input=0, threshold=feature.input.bounds[1], missing_left=True)
        return self._fit_of([FloatTree(splits=[split], leaves=[0.0, 0.0])], columns)

    def _fit_of(self, trees: list[FloatTree], columns: list[int]) -> Fit:
        booster, outputs = self._booster, self._booster.loss.outputs
        bias = booster.start if outputs == 1 else (booster.start,) * outputs
        return Fit(columns, booster.loss.finished(SumOfTrees(bias=bias, trees=trees, step=booster.step)))


METHOD = Method(_fits, _plans, _flash, _instructions, keeps_directions=False, gives_curves=False)
