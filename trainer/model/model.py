"""The model that every method and every import ends as: inputs, a scorer and a head, in float and integer form."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_validator

from ..errors import InputError
from ..heads import AnyHead, AnyIntegerHead
from ..heads.labels import Name
from ..heads.protocol import Decider, Head
from ..heads.results import Results
from ..inputs.input import Flag, Input
from ..inputs.screening import screen_all
from ..scorers import AnyIntegerScorer, AnyScorer, Scorer
from ..scorers.scale import require_rounded
from ..signals.alarm import Alarm, States
from ..signals.front_end import FrontEnd, Windows
from ..signals.words import describe_feature
from ..support.arrays import INT32_MAX, Bools, Floats, Ints, Values
from ..support.files import PathLike
from ..support.frozen import Frozen, digest32, first_problem, require
from ..support.threads import map_blocks
from .file import read_content, write_content
from .float_model import decide, in_points
from .origin import Origin

if TYPE_CHECKING:
    from ..data.schema import Schema
    from ..evaluation.windowing import Windowed

Optimize = Literal["speed", "size"]
Statuses = Sequence[NDArray[np.uint8]]  # per input, each record's flag

AnyForm = TypeVar("AnyForm", bound=Decider)

MAX_INPUTS = 1024
_FLOAT_ROUNDING = 1e-12  # of the largest score: what the float score's own arithmetic can be off by


class IntegerModel(Frozen):
    scorer: AnyIntegerScorer
    head: AnyIntegerHead


@dataclass(frozen=True)
class Certificate:
    peak: int  # no score or partial sum is larger in size
    # E: at every device input, the integer score is this close to the float score, and to an import's source.
    error: float
    rounding: float  # what rounding measurements to their resolution can add


class Model(Frozen):
    """It needs no scikit-learn, and holds no patient's record."""

    name: str = Field(min_length=1)
    inputs: tuple[Input, ...] = Field(min_length=1, max_length=MAX_INPUTS)
    source_columns: tuple[str, ...]  # the training table's columns in order, which name an array's
    optimize: Optimize = "speed"
    origin: Origin
    front_end: FrontEnd | None = None  # makes the inputs of raw samples
    scorer: AnyScorer
    head: AnyHead
    # Of an import whose curves are made of straight lines: the most that its float score differs from its source's.
    approximation: float = Field(default=0.0, ge=0)
    integer: IntegerModel
    alarm: Alarm | None = None  # follows the results

    @model_validator(mode="after")
    def _check(self) -> Self:
        integer = self.integer
        require(len({input.name for input in self.inputs}) == len(self.inputs), "input names must differ")
        require(self.scorer.shape == integer.scorer.shape, "the float and integer scorers differ in shape")
        require(self.head.kind == integer.head.kind, "the float and integer heads differ in kind")
        require(
            self.scorer.outputs == integer.scorer.outputs == len(self.head.score_names),
            "the scorer and the head differ in their number of scores",
        )
        if self.front_end:
            self.front_end.check_inputs(self.inputs)
        if self.alarm:
            known = set(self.head.alarm_labels.values())
            require(known.issuperset(self.alarm.labels), "the alarm has a label that cannot raise one")
        with np.errstate(over="raise", invalid="raise"):
            certificate = self.certificate
            require(certificate.peak < INT32_MAX, "the score could overflow 32 bits")
            require(math.isfinite(certificate.error + certificate.rounding), "a number is too large")
            self._in_points.check_rounding(self.inputs, integer.scorer)
            wanted = self.head.quantise(integer.scorer.bits, certificate.peak)
        for name, part in wanted:
            require_rounded(getattr(integer.head, name) == part, name)
        return self

    @cached_property
    def _in_points(self) -> Scorer:
        return in_points(self.scorer, self.head)

    @cached_property
    def certificate(self) -> Certificate:
        """Computed from the parameters each time that a model is made or loaded. Only `approximation` is stored."""
        integer = self.integer.scorer
        peak = integer.peak(self.inputs)
        error = self._in_points.error(self.inputs, integer) + peak * _FLOAT_ROUNDING
        bound = error * self.score_step + self.head.own_error + self.approximation
        return Certificate(peak, bound, self.scorer.rounding(self.inputs))

    @property
    def score_step(self) -> float:
        """What 1 of an integer score stands for, on the float score's scale."""
        return math.ldexp(1 / self.head.points_per_unit, -self.integer.scorer.bits)

    @property
    def fingerprint(self) -> int:
        """32 bits over everything that decides the device's answers. Devices hold it, so its recipe is fixed."""
        deciding = {"front_end", "inputs", "integer", "alarm"}
        content = self.model_dump(mode="json", include=deciding, exclude_defaults=True)
        content["integer"] |= content["integer"].pop("head")
        return digest32(content)

    @property
    def feature_words(self) -> dict[str, str]:
        """Of a signal model: what each input is, by its name."""
        if self.front_end is None:
            return {}
        named = zip(self.inputs, self.front_end.features, strict=True)
        return {input.name: describe_feature(feature, self.front_end) for input, feature in named}

    # The documented ways in and out. Their imports wait, so that loading and generating start quickly.

    @classmethod
    def from_estimator(
        cls,
        estimator: object,
        X: object,
        y: object = None,
        *,
        name: str = "model",
        schema: Schema | PathLike | None = None,
        positive: Name | None = None,
    ) -> Model:
        """Export a fitted firmfit estimator, scikit-learn model or pipeline.

        `X` holds raw rows like those that it was fitted on. `y`, their labels, names the target, and
        calibrates a classifier that has no probabilities of its own. `schema` adds units and ranges.
        Of two classes, the second is positive unless `positive` names the first.
        """
        from ..importing.estimator import from_estimator

        return from_estimator(estimator, X, y, name, schema, positive)

    @classmethod
    def load(cls, path: PathLike) -> Model:
        try:
            return cls.model_validate(read_content(path))
        except InputError:
            raise
        except (ValueError, ArithmeticError, LookupError, RecursionError) as error:
            raise InputError(f"{path} is not a usable firmfit model: {_reason(error)}.") from error

    def save(self, path: PathLike) -> None:
        write_content(path, self.model_dump(mode="json"))

    def read(self, data: object, **reading: Any) -> list[Floats]:
        """The model's inputs out of a file, a DataFrame or an array. Columns are matched by name.

        A signal model takes recordings, or a list of them, and gives each window's features. An array then has
        a row per sample. The keywords `rate`, `time`, `recording` and `group` say how to read those.
        """
        from ..inputs.reading import read_inputs

        if self.front_end or reading:
            return self._windowed(data, reading).values
        return read_inputs(self.inputs, self.source_columns, data)

    def results(self, data: object, *, integer: bool = False, **reading: Any) -> Results:
        """The score, label and flags of each row or window, from the float model or as the device has them."""
        if self.front_end or reading:
            return self.window_results(self._windowed(data, reading).windows, integer=integer)
        return self.results_of(self.read(data), integer=integer)

    def predict(self, data: object, *, integer: bool = False, **reading: Any) -> NDArray[Any]:
        """The user's own label for each row or window, or its value. Without a result, they are None and NaN."""
        return self.head.spell(self.results(data, integer=integer, **reading))

    def _windowed(self, data: object, reading: dict[str, Any]) -> Windowed:
        """A table model is refused."""
        from ..evaluation.windowing import windowed

        return windowed(self, data, **reading)

    def probability(self, results: Results) -> Floats:
        """Of the positive label, or of several classes the given one. NaN without a result or a calibration."""
        return self._head_of(results).probability(results)

    def probabilities(self, results: Results) -> Floats:
        """The same with a column for each class, in the order of their labels."""
        return self._head_of(results).probabilities(results)

    def columns(self, results: Results) -> dict[str, NDArray[Any]]:
        """Results as `predict` writes them."""
        return self.head.columns(results, self._head_of(results))

    # Values are physical, records are what the device is given, and positions are what its kernel takes.

    def encode(self, values: Values) -> Ints:
        """Records as the device takes them: a row of field values each."""
        return np.array([input.encode(column) for input, column in zip(self.inputs, values, strict=True)]).T

    def locate(self, records: Ints) -> tuple[Sequence[Ints], Statuses]:
        """Per input, the positions and flags of device records."""
        located = [input.locate(column) for input, column in zip(self.inputs, records.T, strict=True)]
        return [position for position, _ in located], [status for _, status in located]

    def decode(self, records: Ints) -> list[Floats]:
        """The values that device records stand for."""
        return [input.decode(at) for input, at in zip(self.inputs, self.locate(records)[0], strict=True)]

    def screen(self, values: Values) -> tuple[Values, Statuses]:
        return screen_all(self.inputs, values)

    def reference(self, records: Ints) -> Results:
        """What the device must answer for these records, bit for bit."""

        def score(block: slice) -> Results:
            return self._integer_results(map(Input.locate, self.inputs, records[block].T))

        return _in_blocks(score, len(records))

    def results_of(self, values: Values, *, integer: bool = False) -> Results:
        def score(block: slice) -> Results:
            columns = [column[block] for column in values]
            if integer:
                return self._integer_results(map(Input.place, self.inputs, columns))
            usable, statuses = self.screen(list(map(np.ascontiguousarray, columns)))
            return decide(self.head, self.scorer.score(usable), self.inputs, statuses)

        return _in_blocks(score, len(values[0]))

    def window_results(self, windows: Windows, *, integer: bool = False) -> Results:
        """The results of what the front end has made of some samples."""
        records = windows.features.astype(np.int64)
        results = self.reference(records) if integer else self.results_of(self.decode(records))
        results.flags[windows.clipped] |= Flag.OUT_OF_RANGE.value
        return results

    def alarm_states(self, results: Results, restarts: Bools | None = None) -> States:
        """The `AlarmState` after each result. `restarts` marks the first of each unbroken run, if there are several."""
        if self.alarm is None:
            raise InputError(
                f'The model "{self.name}" has no alarm. Give it one with firmfit tune --alarm K/N.'
            )
        restarts = np.zeros(len(results.label), dtype=np.bool_) if restarts is None else restarts
        return self.alarm.states(np.isin(results.label, self.alarm.labels), results.lacking, restarts)

    def margins(self, results: Results) -> Floats:
        """What the task's metrics take: NaN where there is no result."""
        return self._head_of(results).margins(results)

    def largest_error(self, records: Ints, reference: Results) -> float:
        """How far the `reference` results of these records are from the float model's scores. At most E."""
        errors = self.head.unscaled(reference, self.score_step) - self.scorer.score(self.decode(records))
        return float(np.nanmax(np.abs(errors), initial=0))

    def terms(self, records: Ints) -> list[Ints]:
        """Per input, what the header's explain function gives for these records."""
        results, terms = self.reference(records), self.integer.scorer.explain(self.locate(records)[0])
        return [self.head.share(term, results) for term in terms]

    def head_as(self, kind: type[AnyForm]) -> AnyForm:
        """For the code that belongs to one head: the model's, in the form whose class is given."""
        form = self.head if issubclass(kind, Head) else self.integer.head
        assert isinstance(form, kind)
        return form

    def _head_of(self, results: Results) -> Decider:
        return self.integer.head if results.is_integer else self.head

    def _integer_results(self, located: Iterable[tuple[Ints, NDArray[np.uint8]]]) -> Results:
        positions, statuses = zip(*located, strict=True)
        return decide(self.integer.head, self.integer.scorer.score(positions), self.inputs, statuses)


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return first_problem(error)
    return "a number is too large" if isinstance(error, ArithmeticError) else str(error)


def _in_blocks(score: Callable[[slice], Results], records: int) -> Results:
    return Results.joined(map_blocks(score, records))


def as_model(model: Model | PathLike) -> Model:
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return Model.load(model)
    raise InputError(
        f"Give a Model or the path of a model file, not a {type(model).__name__}. "
        "Model.from_estimator converts a fitted estimator."
    )
