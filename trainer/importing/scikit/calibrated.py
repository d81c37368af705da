"""CalibratedClassifierCV. Each fold has a model and a calibration, and their probabilities are averaged.

Whatever in a calibration is straight goes into the fold's scores. If a head's link does the rest, that is all.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit

from ...heads.calibration import Calibration
from ...heads.shares import Shares
from ...heads.softmax import Softmax
from ...scorers.blend.steps import Bend, Line, Share, SoftmaxStep, Step
from ...support.arrays import Floats
from ..blending import Blending, line_along
from ..protocol import Link
from .joined import Joined, Part

_EPSILON = 1e-12  # which temperature scaling adds to a probability before its logarithm
# Beyond 40, a double's logistic curve is level. Beyond the ends, a score has no fraction bits left.
_LOGITS = np.concatenate([np.linspace(-40, 40, 2**16), [-1e9, 1e9]])
_SMALL = np.geomspace(_EPSILON / 1000, 1, 2**15)
_PROBABILITIES = np.concatenate([[0], _SMALL, 1 - _SMALL, np.linspace(0, 1, 2**15)])

# A step, and the most that it differs from scikit-learn's.
_Step = tuple[Step, float]


class Calibrated(Joined):
    def __init__(self, fitted: Any, name: str) -> None:
        folds = fitted.calibrated_classifiers_
        super().__init__(fitted, name, [fold.estimator for fold in folds])
        if any(len(fold.estimator.classes_) != len(fitted.classes_) for fold in folds):
            raise self.refusal("has a fold that lacks a class. Fit it with a stratified cv.")
        self._kind, self._calibrators = fitted.method, [fold.calibrators for fold in folds]
        if self._kind == "isotonic":
            self.advice = (
                f'Its calibration may jump between close scores: fit it with method="sigmoid". {self.advice}'
            )
        # scikit-learn calibrates the decision function if there is one, and else the probabilities.
        self._taken: Link | None = None
        if not hasattr(folds[0].estimator, "decision_function"):
            self._taken = self.parts[0].source.member.link()
            if any(part.source.member.link() != self._taken for part in self.parts):
                raise self.refusal("has folds whose models differ in size. Fit it with ensemble=False.")
        if self._kind == "temperature" and isinstance(self._taken, Softmax):
            self.advice = (
                "Its temperature may give weight to probabilities that are too small for the device to tell apart: "
                f'fit it with method="sigmoid". {self.advice}'
            )
        if isinstance(self._taken, Shares) and self._taken.link == "logistic":
            raise self.refusal(
                "calibrates one-vs-rest probabilities. Fit its estimator to all classes at once."
            )
        if self._has_logits:
            self.parts = [
                self._with_logits(*pair) for pair in zip(self.parts, self._calibrators, strict=True)
            ]
        if self._is_blend:
            self.threshold = len(folds) / 2 + self._blending.tie

    @property
    def _per_score(self) -> float | None:
        """What a calibrator takes for each 1 of a score, if that is a straight line."""
        if self._taken is None:
            return 1.0
        is_straight = not isinstance(self._taken, Softmax) and self._taken.link == "linear"
        return self._taken.slope if is_straight else None

    @property
    def _has_logits(self) -> bool:
        """Whether the scores, once scaled, need only a logistic curve or a softmax."""
        if self._kind == "temperature":
            return self._taken is None or isinstance(self._taken, Softmax)
        return self._kind == "sigmoid" and self._per_score is not None

    @property
    def _is_blend(self) -> bool:
        return len(self.parts) > 1 or not self._has_logits

    def _with_logits(self, part: Part, calibrators: list[Any]) -> Part:
        if self._kind == "sigmoid":
            slopes = -np.array([float(each.a_) for each in calibrators]) * (self._per_score or 1)
            return replace(part, slopes=slopes, offsets=-np.array([float(each.b_) for each in calibrators]))
        factor = self._taken.slope if self._taken else 1.0
        if self.outputs == 1:
            factor = 2.0  # it takes the softmax of -score and score
        return replace(part, slopes=part.slopes * factor * float(calibrators[0].beta_))

    def link(self) -> Link | None:
        if self._is_blend:
            form = Calibration if self.outputs == 1 else Shares
            return form(link="linear", slope=1 / len(self.parts), offset=0)
        if self._kind == "sigmoid" and self.outputs > 1:
            return Shares(link="logistic", slope=1)
        return self.logits()

    def blending(self) -> Blending | None:
        return self._blending if self._is_blend else None

    @cached_property
    def _blending(self) -> Blending:
        steps = [self._binary_step()] if self.outputs == 1 else self._multiclass_steps()
        return Blending(len(self.parts), [step for step, _ in steps], [error for _, error in steps])

    def _binary_step(self) -> _Step:
        if self._has_logits:
            return _bend([line_along(expit, _LOGITS)])
        return _bend([self._binary_line(calibrator) for (calibrator,) in self._calibrators])

    def _binary_line(self, calibrator: Any) -> tuple[Line, float]:
        if self._kind == "isotonic" and self._per_score:
            return _isotonic_line(calibrator, self._per_score)
        taken = self._taken
        assert isinstance(taken, Calibration)
        calibrate: Callable[[Floats], Floats] = calibrator.predict
        if self._kind == "temperature":
            calibrate = partial(_tempered, float(calibrator.beta_))
        if taken.link == "linear":
            return line_along(lambda scores: calibrate(taken(scores)), _PROBABILITIES / taken.slope)
        corners = logit(getattr(calibrator, "X_thresholds_", np.empty(0)).astype(np.float64))
        places = (np.append(_LOGITS, corners[np.isfinite(corners)]) - taken.offset) / taken.slope
        return line_along(
            lambda scores: calibrate(expit(taken.slope * scores + taken.offset)).astype(np.float64),
            places,
            keeps_levels=self._kind == "isotonic",
        )

    def _multiclass_steps(self) -> list[_Step]:
        calibrators = [calibrator for fold in self._calibrators for calibrator in fold]
        softmax, share = (SoftmaxStep(), 0.0), (Share(), 0.0)
        if self._kind == "temperature":
            betas = [float(calibrator.beta_) for calibrator in calibrators]
            if self._has_logits:
                # The softmax leaves out the epsilon, which can add this much to each class's weight.
                added = self.outputs * (self.outputs * _EPSILON) ** min(*betas, 1) if self._taken else 0
                return [(SoftmaxStep(), added)]
            powers = [self._power_line(beta) for beta in betas]
            return [_bend([power for power in powers for _ in range(self.outputs)]), share]
        if self._has_logits:
            return [_bend([line_along(log_expit, _LOGITS)]), softmax]
        before = [] if self._per_score else [softmax]
        if self._kind == "isotonic":
            return [
                *before,
                _bend([_isotonic_line(each, self._per_score or 1) for each in calibrators]),
                share,
            ]
        return [*before, _bend([_log_sigmoid_line(each) for each in calibrators]), softmax]

    def _power_line(self, beta: float) -> tuple[Line, float]:
        """Temperature scaling of a forest's votes."""
        per_score = self._per_score or 1
        return line_along(lambda votes: (votes * per_score + _EPSILON) ** beta, _PROBABILITIES / per_score)


def _bend(lines: list[tuple[Line, float]]) -> _Step:
    return Bend(lines=[line for line, _ in lines]), max(error for _, error in lines)


def _tempered(beta: float, probabilities: Floats) -> Floats:
    tempered: Floats = expit(beta * (np.log(probabilities + _EPSILON) - np.log(1 - probabilities + _EPSILON)))
    return tempered


def _isotonic_line(calibrator: Any, per_score: float) -> tuple[Line, float]:
    knots, first = np.unique(calibrator.X_thresholds_.astype(np.float64) / per_score, return_index=True)
    values = np.maximum.accumulate(calibrator.y_thresholds_[first])
    return Line(knots=knots.tolist(), values=values.tolist()), 0.0


def _log_sigmoid_line(calibrator: Any) -> tuple[Line, float]:
    return line_along(lambda taken: log_expit(-(calibrator.a_ * taken + calibrator.b_)), _PROBABILITIES)
