"""The model that every method and every import ends as: inputs, a scorer and a head, in float and integer form."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_validator

from ..errors import InputError
from ..heads import AnyHead, AnyIntegerHead
from ..heads.protocol import Decider
from ..heads.results import Label, Results
from ..inputs.input import Input
from ..inputs.screening import lacks_result, screen_all
from ..scorers import AnyIntegerScorer, AnyScorer
from ..scorers.scale import require_rounded
from ..support.arrays import INT32_MAX, Floats, Ints, Values
from ..support.files import PathLike
from ..support.frozen import Frozen, digest32, first_problem, require
from ..support.threads import map_blocks
from .file import flattened, read_content, write_content
from .origin import Origin

if TYPE_CHECKING:
    from ..data.schema import Schema

Optimize = Literal["speed", "size"]
Statuses = Sequence[NDArray[np.uint8]]  # per input, each record's flag

MAX_INPUTS = 1024
_FLOAT_ROUNDING = 1e-12  # of the largest score: what the float score's own arithmetic can be off by


class IntegerModel(Frozen):
    scorer: AnyIntegerScorer
    head: AnyIntegerHead


@dataclass(frozen=True)
class Certificate:
    peak: int  # no score or partial sum is larger in size
    error: float  # E: the integer score, unscaled, is this close to the float score at every device input
    rounding: float  # what rounding measurements to their resolution can add


class Model(Frozen):
    """It needs no scikit-learn, and holds no patient's record."""

    name: str = Field(min_length=1)
    inputs: tuple[Input, ...] = Field(min_length=1, max_length=MAX_INPUTS)
    source_columns: tuple[str, ...]  # the training table's columns in order, which name an array's
    optimize: Optimize = "speed"
    origin: Origin
    scorer: AnyScorer
    head: AnyHead
    integer: IntegerModel

    @model_validator(mode="after")
    def _check(self) -> Self:
        integer = self.integer
        require(len({input.name for input in self.inputs}) == len(self.inputs), "input names must differ")
        require(self.scorer.shape == integer.scorer.shape, "the float and integer scorers differ in shape")
        with np.errstate(over="raise", invalid="raise"):
            certificate = self.certificate
            require(certificate.peak < INT32_MAX, "the score could overflow 32 bits")
            require(math.isfinite(certificate.error + certificate.rounding), "a number is too large")
            self.scorer.check_rounding(self.inputs, integer.scorer)
            wanted = self.head.quantise(integer.scorer.bits, certificate.peak)
        for name, part in wanted:
            require_rounded(getattr(integer.head, name) == part, name)
        return self

    @cached_property
    def certificate(self) -> Certificate:
        """Computed from the parameters each time that a model is made or loaded, never stored."""
        integer = self.integer.scorer
        peak = integer.peak(self.inputs)
        error = self.scorer.error(self.inputs, integer) + peak * _FLOAT_ROUNDING
        return Certificate(peak, math.ldexp(error, -integer.bits), self.scorer.rounding(self.inputs))

    @property
    def fingerprint(self) -> int:
        """32 bits over everything that decides the device's answers."""
        content = self.model_dump(mode="json", include={"inputs", "integer"}, exclude_defaults=True)
        return digest32(flattened(content))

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
    ) -> Model:
        """Export a fitted firmfit estimator, scikit-learn classifier or pipeline.

        `X` holds raw rows like those that it was fitted on. `y`, their labels, is needed only to
        calibrate a classifier that has no probabilities of its own. `schema` adds units and ranges.
        """
        from ..importing.estimator import from_estimator

        return from_estimator(estimator, X, y, name, schema)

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

    def read(self, data: object) -> list[Floats]:
        """The model's inputs out of a file, a DataFrame or an array. Columns are matched by name."""
        from ..inputs.reading import read_inputs

        return read_inputs(self.inputs, self.source_columns, data)

    def results(self, data: object, *, integer: bool = False) -> Results:
        """The score, label and flags of each row, from the float model or as the device computes them."""
        return self.results_of(self.read(data), integer=integer)

    def predict(self, data: object, *, integer: bool = False) -> NDArray[np.object_]:
        """The user's own label for each row, or None where there is no result."""
        return self.head.spell(self.results(data, integer=integer))

    def probability(self, results: Results) -> Floats:
        """The probability of the positive label: NaN without a result, or without a calibration."""
        return self._head_of(results).probability(results)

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
        return _in_blocks(lambda block: self._integer_results(records[block].T), len(records))

    def results_of(self, values: Values, *, integer: bool = False) -> Results:
        def score(block: slice) -> Results:
            columns = [np.ascontiguousarray(column[block]) for column in values]
            if integer:
                return self._integer_results(map(Input.encode, self.inputs, columns))
            usable, statuses = self.screen(columns)
            return self._decide(self.head, self.scorer.score(usable), statuses)

        return _in_blocks(score, len(values[0]))

    def margins(self, results: Results) -> Floats:
        """What the task's metrics take: NaN where there is no result."""
        return np.where(
            results.label == Label.NO_RESULT, np.nan, self._head_of(results).margins(results.score)
        )

    def _head_of(self, results: Results) -> Decider:
        return self.integer.head if results.is_integer else self.head

    def _integer_results(self, fields: Iterable[Ints]) -> Results:
        positions, statuses = zip(*map(Input.locate, self.inputs, fields), strict=True)
        return self._decide(self.integer.head, self.integer.scorer.score(positions), statuses)

    def _decide(self, head: Decider, score: NDArray[Any], statuses: Statuses) -> Results:
        label, flags = head.label(score), np.bitwise_or.reduce(statuses)
        flagged = np.flatnonzero(flags)
        lacking = lacks_result(self.inputs, [status[flagged] for status in statuses])
        label[flagged[lacking]] = Label.NO_RESULT
        return Results(score, label, flags)


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return first_problem(error).replace("head.", "", 1)  # the file has no such key
    return "a number is too large" if isinstance(error, ArithmeticError) else str(error)


def _in_blocks(score: Callable[[slice], Results], records: int) -> Results:
    parts = map_blocks(score, records)
    return Results(
        np.concatenate([part.score for part in parts]),
        np.concatenate([part.label for part in parts]),
        np.concatenate([part.flags for part in parts]),
    )


def as_model(model: Model | PathLike) -> Model:
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return Model.load(model)
    raise InputError(
        f"Give a Model or the path of a model file, not a {type(model).__name__}. "
        "Model.from_estimator converts a fitted estimator."
    )
