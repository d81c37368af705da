"""Estimators that are made of several sources, each with steps of its own. Their scores stand side by side."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from scipy.linalg import block_diag

from ...heads.calibration import Calibration
from ...heads.shares import Shares
from ...support.arrays import Floats
from ..lineage import Findings, Lineage
from ..networks import folded
from ..protocol import Link, Member
from ..structures import Dense, FeatureSum, Layers, Structure, Trees
from ..wrappers import Source, source_of, take_apart
from .member import ScikitMember


@dataclass(frozen=True)
class Part:
    """Each of a source's scores is multiplied by its slope, and has its offset added."""

    source: Source
    slopes: Floats
    offsets: Floats


class Joined(ScikitMember):
    parts: list[Part]

    def __init__(self, fitted: Any, name: str, estimators: Sequence[Any]) -> None:
        super().__init__(fitted, name)
        sources = [source_of(take_apart(each)) for each in estimators]
        first = sources[0]
        if first.member.blending():
            raise self.refusal(f"is around {first.name}, whose calibration must come last.")
        self.parts = [
            Part(each, np.ones(each.member.outputs), np.zeros(each.member.outputs)) for each in sources
        ]
        self.method += f" of {type(first.last).__name__}"
        self.column_names, self.has_steps = first.column_names, first.has_steps
        self.is_single, self.advice = first.member.is_single, first.member.advice
        self._widths: list[int] = []  # each part's features, once they have been traced

    def for_rows(self, transformed: Any) -> Self:
        changed = copy(self)
        changed.parts = [replace(part, source=part.source.for_rows(transformed)) for part in self.parts]
        changed.column_names = changed.parts[0].source.column_names
        return changed

    def widened(self) -> Member | None:
        changed = copy(self)
        changed.parts = []
        for part in self.parts:
            wide = part.source.member.widened()
            # Scores that are scaled after their cut-off would no longer end where wide sums do.
            if wide is None or (part.slopes != 1).any() or part.offsets.any():
                return None
            changed.parts.append(replace(part, source=replace(part.source, member=wide)))
        return changed

    def scores(self, transformed: Any) -> Floats:
        own = [part.source.scores(transformed) * part.slopes + part.offsets for part in self.parts]
        scores = np.column_stack(own)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def features(self, transformed: Any) -> Floats:
        return np.hstack([part.source.features(transformed) for part in self.parts])

    def trace(self, columns: list[Lineage], found: Findings) -> list[Lineage]:
        rows = found.rows
        traced = [part.source.trace(columns, found, rows) for part in self.parts]
        self._widths = [len(own) for own in traced]
        return [column for own in traced for column in own]

    def structure(self) -> Structure:
        structures: list[Any] = [part.source.member.structure() for part in self.parts]
        if len(set(map(type, structures))) > 1:
            raise self.refusal("holds models of different kinds. Fit it around one kind.")
        first_features = list(accumulate(self._widths, initial=0))
        first_scores = list(accumulate((len(part.slopes) for part in self.parts), initial=0))
        if isinstance(structures[0], Trees):
            return _joined_trees(self.parts, structures, first_features, first_scores)
        if isinstance(structures[0], FeatureSum):
            return _joined_sums(self.parts, structures, first_features, first_scores)
        layers = [folded(each) for each in structures]
        if len(set(map(len, layers))) > 1:
            raise self.refusal("holds networks of different depths. Fit it around one network.")
        return _joined_layers(self.parts, layers)


def _joined_trees(
    parts: list[Part], structures: list[Trees], features: list[int], scores: list[int]
) -> Trees:
    return Trees(
        [
            replace(
                nodes,
                feature=nodes.feature + features[place],
                value=nodes.value * parts[place].slopes[nodes.output : nodes.output + nodes.value[0].size],
                output=nodes.output + scores[place],
            )
            for place, structure in enumerate(structures)
            for nodes in structure.trees
        ]
    )


def _joined_sums(
    parts: list[Part], sums: list[FeatureSum], features: list[int], scores: list[int]
) -> FeatureSum:
    def term(feature: int, values: Floats) -> Floats:
        place = int(np.searchsorted(features, feature, side="right")) - 1
        terms = np.zeros((len(values), scores[-1]))
        own = sums[place].term(feature - features[place], values)
        terms[:, scores[place] : scores[place + 1]] = own * parts[place].slopes
        return terms

    cut_parts = [
        (own.uncut, first, end)
        for own, (first, end) in zip(sums, pairwise(features), strict=True)
        if own.uncut
    ]

    def uncut(rows: Floats) -> Floats:
        return np.column_stack([whole(rows[:, first:end]) for whole, first, end in cut_parts])

    return FeatureSum(term, uncut if cut_parts else None, sum(own.models for own in sums))


def _joined_layers(parts: list[Part], layers: list[list[Dense]]) -> Layers:
    *hidden, last = (
        Dense(
            block_diag(*(own.weights for own in beside)),
            np.concatenate([own.biases for own in beside]),
            beside[0].has_relu,
        )
        for beside in zip(*layers, strict=True)
    )
    slopes = np.concatenate([part.slopes for part in parts])
    offsets = np.concatenate([part.offsets for part in parts])
    return Layers([*hidden, Dense(last.weights * slopes[:, np.newaxis], last.biases * slopes + offsets)])


class OneVsRest(Joined):
    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name, fitted.estimators_)
        if fitted.multilabel_:
            raise self.refusal(
                "gives a row several labels, and a model gives one. Fit and export each apart."
            )
        self.threshold = self.parts[0].source.member.threshold

    def probabilities(self, transformed: Any) -> Floats | None:
        """Where no class has any, scikit-learn gives zeros and the device equal ones."""
        own = super().probabilities(transformed)
        return None if own is None else np.where(own.any(axis=1, keepdims=True), own, 1 / own.shape[1])

    def link(self) -> Link | None:
        first, *others = (part.source.member.link() for part in self.parts)
        if first is None or not others:
            return first
        assert isinstance(first, Calibration)
        if any(other != first for other in others) or (first.link == "logistic" and first.offset):
            raise self.refusal(
                "has another calibration for each class. Fit its estimator without probabilities, "
                "and put a CalibratedClassifierCV around both."
            )
        return Shares(link=first.link, slope=first.slope, offset=first.offset)


class ScaledTarget(Joined):
    """A TransformedTargetRegressor."""

    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name, [fitted.regressor_])
        trials = np.array([0.0, 1.0, -1.0, 0.3, 3.0, -30.0])
        values = np.ravel(fitted.transformer_.inverse_transform(trials[:, np.newaxis]))
        offset, slope = values[0], values[1] - values[0]
        if not np.allclose(values, offset + slope * trials, rtol=1e-9, atol=1e-9 * abs(slope)):
            raise self.refusal(
                "bends its target, and may only scale it. Export its regressor_, and undo the transform afterwards."
            )
        self.parts = [Part(self.parts[0].source, np.array([slope]), np.array([offset]))]
