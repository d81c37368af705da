"""Making a source's first class the positive one. Its scores change sign, and every row keeps its label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from ..errors import InputError
from ..heads.calibration import Calibration
from ..heads.labels import Name
from ..scorers.blend.steps import Bend, Line
from ..support.arrays import Floats
from ..tables import category_key
from ..tables.cells import quoted
from .blending import Blending
from .heads import TIE
from .lineage import Findings, Lineage
from .protocol import Link, Member
from .structures import FeatureSum, Layers, Structure, Trees
from .wrappers import Source


def is_first_class(classes: Sequence[Any] | None, positive: Name) -> bool:
    """Of two. Anything that is neither of them is refused."""
    if classes is None or len(classes) != 2:
        held = "estimates a value" if classes is None else f"has {len(classes):,} classes"
        raise InputError(f"The model {held}, and only one of two classes can be positive. Name none.")
    first, second = classes
    if positive in (first, second):
        return bool(positive == first)
    if category_key(positive) not in (category_key(first), category_key(second)):
        raise InputError(
            f"The model's classes are {quoted(str(first))} and {quoted(str(second))}, so {quoted(str(positive))} "
            "cannot be the positive one. Name one of the two."
        )
    return category_key(positive) == category_key(first)


def with_positive(source: Source, positive: Name | None) -> Source:
    classes, cut = source.member.classes, source.cut
    if positive is None or not is_first_class(classes, positive):
        return source
    assert classes is not None
    if cut and cut.label is None:
        cut = replace(cut, label=classes[1])
    return replace(source, member=Mirrored(source.member), cut=cut)


class Mirrored(Member):
    """A member of two classes, with those in the other order."""

    def __init__(self, member: Member) -> None:
        assert member.classes is not None
        self._member, self.classes = member, list(reversed(member.classes))
        self.method, self.column_names, self.advice = member.method, member.column_names, member.advice
        self.is_single, self.has_steps = member.is_single, member.has_steps
        self.link_error = member.link_error
        # A tie stays with the member's first class, which is now above the threshold.
        blending = member.blending()
        self.threshold = (blending.folds if blending else 0) - member.threshold - TIE

    def for_rows(self, transformed: Any) -> Member:
        return Mirrored(self._member.for_rows(transformed))

    def scores(self, transformed: Any) -> Floats:
        return -self._member.scores(transformed)

    def predict(self, transformed: Any) -> NDArray[Any]:
        return self._member.predict(transformed)

    def probabilities(self, transformed: Any) -> Floats | None:
        own = self._member.probabilities(transformed)
        return None if own is None else own[:, ::-1]

    def link(self) -> Link | None:
        link = self._member.link()
        if link is None or self._member.blending():  # a blend's mirrored steps give the other probability
            return link
        assert isinstance(link, Calibration)
        offset = 1 - link.offset if link.link == "linear" else 0 - link.offset
        return link.model_copy(update={"offset": offset})

    def blending(self) -> Blending | None:
        blending = self._member.blending()
        if blending is None:
            return None
        (bend,) = blending.steps
        assert isinstance(bend, Bend)
        return replace(blending, steps=[Bend(lines=[_complement(line) for line in bend.lines])])

    def widened(self) -> Member | None:
        wide = self._member.widened()
        return None if wide is None else Mirrored(wide)

    def structure(self) -> Structure:
        return _negated(self._member.structure())

    def features(self, transformed: Any) -> Floats:
        return self._member.features(transformed)

    def trace(self, columns: list[Lineage], found: Findings) -> list[Lineage]:
        return self._member.trace(columns, found)


def _complement(line: Line) -> Line:
    """From the negated score to the other class's probability."""
    return Line(
        knots=[-knot for knot in reversed(line.knots)], values=[1 - value for value in reversed(line.values)]
    )


def _negated(structure: Structure) -> Structure:
    if isinstance(structure, Trees):
        return Trees([replace(nodes, value=-nodes.value) for nodes in structure.trees])
    if isinstance(structure, Layers):
        *hidden, last = structure.layers
        return Layers([*hidden, replace(last, weights=-last.weights, biases=-last.biases)])
    term, uncut = structure.term, structure.uncut
    return FeatureSum(
        term=lambda feature, values: -term(feature, values),
        uncut=None if uncut is None else lambda features: -uncut(features),
        models=structure.models,
    )
