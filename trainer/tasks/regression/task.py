"""The task of estimating a number. Its truth is that number, in the target's own unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...heads.labels import Name
from ...heads.value import Quantity, ValueHead
from ...support.arrays import Bools, Floats, Ints
from ...tables import Table
from ...tables.cells import float_name
from ..intervals import Estimate, p_of_zero_mean
from ..loss import Loss
from ..peers import Peers
from ..protocol import FEW_ROWS, Task
from ..request import TargetRequest
from ..target import check_same_target
from .agreement import LimitsOfAgreement, agreement
from .codes import Range, new_codes, own_codes
from .leaks import R2, column_leaks, differ, own_r2
from .loss import SquaredLoss
from .metrics import estimates, metrics_of, misses
from .target import check_outliers, check_varied, dominant, quantity_like, quantity_of, read_values

_STRATA = 5
_STRATUM_ROWS = 10  # enough for each fold to get some
_NEAR_CHANCE = 0.05  # R²


@dataclass(frozen=True)
class RegressionTask(Task):
    quantity: Quantity

    name: ClassVar[str] = "regression"
    metric_names: ClassVar[Mapping[str, str]] = {
        "mae": "MAE",
        "rmse": "RMSE",
        "r2": "R²",
        "bias": "bias",
        "no_result": "no result",
    }
    merit_name: ClassVar[str] = "r2"
    has_classes: ClassVar[bool] = False

    @property
    def why_unread(self) -> str:
        if not (missing := self.quantity.missing):
            return "their target is blank"
        return f'their target is blank, or is {" or ".join(missing)}, which is taken for "not measured"'

    @classmethod
    def of_array(cls, y: NDArray[Any], target: str | None, request: TargetRequest) -> tuple[Self, Floats]:
        """With its truth."""
        truth = np.asarray(y, dtype=np.float64)
        if not np.isfinite(truth).all():
            raise InputError("y has rows with NaN or infinity. Leave them out.")
        check_varied(truth, "y (of one sample)" if len(truth) == 1 else "y")
        return cls(quantity_of(truth, target, request)), truth

    @classmethod
    def of_table(cls, table: Table, target: str, request: TargetRequest) -> Self:
        values, request = _training_values(table, target, request)
        return cls(quantity_of(values, target, request))

    def again(self, table: Table, target: str, request: TargetRequest) -> Self:
        check_same_target(self.quantity.target, table, target)
        if request.range is None:  # or else the schema says anew which values are real
            request = request.keeping(self.quantity.missing)
        values, request = _training_values(table, target, request, self.quantity.real_range)
        return type(self)(quantity_like(self.quantity, values, target, request))

    def read(self, table: Table, target: str) -> tuple[Bools, Floats]:
        values = read_values(table, target, self.quantity.missing)
        present = ~np.isnan(values)
        return present, values[present]

    def for_new_data(self, table: Table, target: str) -> tuple[Self, list[str]]:
        _, values = self.read(table, target)
        real, task, warnings = self.quantity.real_range, self, []
        if codes := new_codes(values, real):
            names = [float_name(code) for code in codes]
            task = type(self)(self.quantity.model_copy(update={"missing": (*self.quantity.missing, *names)}))
            warnings.append(
                f'In "{target}", {" or ".join(names)} is taken for "not measured", and is not scored.'
            )
        values = values[~np.isin(values, codes)]
        if real and (is_outside := (values < real[0]) | (values > real[1])).any():
            warnings.append(
                f'Some values of "{target}" are far from those of training, outside {real[0]:g} to {real[1]:g}, '
                f"and are scored as real: {is_outside.mean():.2%} of them. "
                "If they are errors or codes, leave them blank."
            )
        return task, warnings

    def read_all(
        self, table: Table, target: str, positive: Sequence[Name], negative: Sequence[Name]
    ) -> tuple[Bools, Floats]:
        if positive or negative:
            self.require_two_classes("--positive" if positive else "--negative")
        present, truth = self.read(table, target)
        if not len(truth):
            raise InputError(
                f'{table.source}, column "{target}" holds no measured values. Name another with --target.'
            )
        return present, truth

    def summary(self, truth: Floats) -> str:
        subject = f'"{self.quantity.target}"' if self.quantity.target else "the target"
        mean = f"{truth.mean():.5g}{self.quantity.unit_suffix}"
        return f"{subject} has a mean of {mean} and a standard deviation of {truth.std():.4g}"

    def strata(self, truth: Floats) -> Ints:
        """Up to five bands of the target. Equal values share a band, and no band is small."""
        ordered = np.sort(truth)
        bands = min(_STRATA, len(truth) // _STRATUM_ROWS)
        fewest, cuts, taken = max(_STRATUM_ROWS, len(truth) // (2 * _STRATA)), [], 0
        for band in range(1, bands):
            cut = ordered[band * len(truth) // bands - 1]
            below = int(ordered.searchsorted(cut, "right"))
            if min(below - taken, len(truth) - below) >= fewest:
                cuts.append(cut)
                taken = below
        return np.searchsorted(cuts, truth)

    def can_fit(self, truth: Floats) -> bool:
        return bool(len(truth) and np.ptp(truth))

    def loss(self, truth: Floats) -> Loss:
        return SquaredLoss(truth)

    def fit_head(
        self, scores: Floats, truth: Floats, threshold: float | None, min_recall: float | None
    ) -> ValueHead:
        return ValueHead(quantity=self.quantity)

    def metrics(self, truth: Floats, margins: Floats) -> dict[str, float]:
        return metrics_of(truth, margins)

    def merit(self, truths: Sequence[Floats], margins: Sequence[Floats]) -> float:
        """Pooled, since a fold of a few subjects may have little variance of its own to explain."""
        return metrics_of(np.concatenate(truths), np.concatenate(margins))[self.merit_name]

    def estimates(
        self, metrics: Mapping[str, float], truth: Floats, margins: Floats, subjects: Ints | None
    ) -> dict[str, Estimate]:
        return estimates(metrics, truth, margins, subjects)

    def baseline(self, truth: Floats) -> dict[str, float]:
        # These two are zero but for rounding.
        return metrics_of(truth, np.full(len(truth), truth.mean())) | {"r2": 0.0, "bias": 0.0}

    def decimals(self, metric: str) -> int:
        """One more than the device's value has, for those in the target's unit."""
        if metric in ("r2", "no_result"):
            return super().decimals(metric)
        return max(0, 1 - self.quantity.exponent)

    def answers(self, margins: Floats) -> Floats:
        return margins

    def errors(self, truth: Floats, margins: Floats) -> Floats:
        return misses(truth, margins)

    def shortfall(self, truth: Floats, margins: Floats) -> float:
        """The MAE. Rows of one value that all lack a result have none, and are the worst."""
        return self.metrics(truth, margins).get("mae", np.inf)

    def details(self, truth: Floats, margins: Floats, subjects: Ints | None) -> LimitsOfAgreement | None:
        return agreement(truth, margins, subjects)

    def peers(self) -> Peers:
        from .peers import PEERS

        return PEERS

    def p_value(self, truth: Floats, first: Floats, second: Floats, subjects: Ints | None) -> float:
        """A paired t-test of the squared errors."""
        surplus = misses(truth, first) ** 2 - misses(truth, second) ** 2
        return p_of_zero_mean(surplus / (truth.var() or 1), subjects)

    def own_merit(self, values: Floats, categories: int, truth: Floats) -> float:
        return own_r2(values, categories, truth)

    def differ(self, first: Floats, second: Floats) -> bool:
        return differ(first, second)

    def leaks(
        self, name: str, values: Floats, categories: int, merit: float, truth: Floats, tests: int
    ) -> list[str]:
        return column_leaks(name, values, merit, truth, tests)

    def too_good(self, metrics: Mapping[str, float], own_merits: Mapping[str, float]) -> list[str]:
        return R2.together(metrics["r2"], own_merits)

    def cautions(
        self, truth: Floats, metrics: Mapping[str, float], tested: Sequence[Floats], noun: str
    ) -> list[str]:
        cautions = []
        if len(truth) < 2 * FEW_ROWS:
            cautions.append(f"There are only {len(truth)} {noun}s, so every figure here is very uncertain.")
        if (far := dominant(truth)).any():
            cautions.append(
                f"Targets far from all others, in {far.sum():,} of the {noun}s, make up most of the variance, so they "
                "sway the fit and its figures. If they are errors, correct them or leave them blank."
            )
        if metrics["r2"] < _NEAR_CHANCE:
            cautions.append(
                f"Its cross-validated R² of {metrics['r2']:.2f} is close to chance, or worse: "
                "always giving the mean has 0."
            )
        return cautions


def _training_values(
    table: Table, target: str, request: TargetRequest, known_real: Range | None = None
) -> tuple[Floats, TargetRequest]:
    """The targets, and the request with all that stands for a gap.

    A declared range says which values are real. Without one, an earlier model's `known_real` helps to tell.
    """
    values = read_values(table, target, request.missing)
    present = values[~np.isnan(values)]
    if request.range:
        codes = []
    elif known_real:
        codes = new_codes(present, known_real)
    else:
        codes = own_codes(present)
    values = np.where(np.isin(values, codes), np.nan, values)
    check_outliers(table, target, values, request.range)
    values = values[~np.isnan(values)]
    check_varied(values, f'{table.source}, column "{target}"')
    return values, replace(request, missing=(*request.missing, *map(float_name, codes)))
