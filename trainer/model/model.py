"""The model that every method and every import ends as, and its file."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_validator

from ..errors import InputError
from ..heads.calibration import CERTAIN, NO_PROBABILITY, Calibration, IntegerCalibration
from ..heads.labels import Label, Labels
from ..inputs.input import Input, lacks_result, read_inputs, screen_all
from ..scorers import AnyIntegerScorer, AnyScorer
from ..scorers.scale import require_rounded
from ..support.files import PathLike, read_file, write_file
from ..support.frozen import INT32_MAX, Floats, Frozen, Int32, Ints, Values, digest32, first_problem, require
from ..support.threads import map_blocks
from ..version import VERSION

if TYPE_CHECKING:
    from ..data.schema import Schema

Optimize = Literal["speed", "size"]
Quantiles = tuple[float, float, float, float, float]  # at 5, 25, 50, 75 and 95%

FORMAT_VERSION = 1
MAX_INPUTS = 1024
MAX_FILE_BYTES = 256 * 2**20


class IntegerModel(Frozen):
    scorer: AnyIntegerScorer
    threshold: Int32
    calibration: IntegerCalibration | None


class Origin(Frozen):
    """How a model was made."""

    method: str
    version: str = VERSION
    settings: dict[str, bool | int | float | str] = Field(default_factory=dict)
    rows: int = 0
    data_sha256: str | None = None
    score_iqr: float | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    quantiles: dict[str, Quantiles] = Field(default_factory=dict)  # by input
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Certificate:
    peak: int  # no score or partial sum is larger in size
    error: float  # E: the integer score, unscaled, is this close to the float score at every device input
    rounding: float  # what rounding measurements to their resolution can add


@dataclass(frozen=True)
class Results:
    """One entry per record, as in the device's result struct. Scores are floats or integers."""

    score: NDArray[Any]
    label: Ints
    flags: NDArray[np.uint8]


class Model(Frozen):
    """A classifier in float and in integer form. It needs no scikit-learn, and holds no patient's record."""

    format_version: Literal[1] = 1
    name: str = Field(min_length=1)
    labels: Labels
    inputs: tuple[Input, ...] = Field(min_length=1, max_length=MAX_INPUTS)
    source_columns: tuple[str, ...]  # the training table's columns in order, which name an array's
    optimize: Optimize = "speed"
    origin: Origin
    scorer: AnyScorer
    threshold: float
    calibration: Calibration | None
    integer: IntegerModel

    @model_validator(mode="after")
    def _check(self) -> Self:
        integer = self.integer
        require(len({input.name for input in self.inputs}) == len(self.inputs), "input names must differ")
        require(self.scorer.shape == integer.scorer.shape, "the float and integer scorers differ in shape")
        require(
            integer.threshold == integer_threshold(self.threshold, integer.scorer.bits),
            "the integer threshold is not the float threshold",
        )
        with np.errstate(over="raise", invalid="raise"):
            certificate = self.certificate
            require(certificate.peak < INT32_MAX, "the score could overflow 32 bits")
            require(math.isfinite(certificate.error + certificate.rounding), "a number is too large")
            self.scorer.check_rounding(self.inputs, integer.scorer)
            wanted = self.calibration and self.calibration.quantise(integer.scorer.bits, certificate.peak)
        require_rounded(integer.calibration == wanted, "calibration")
        return self

    @cached_property
    def certificate(self) -> Certificate:
        """Computed from the parameters each time that a model is made or loaded, never stored."""
        integer = self.integer.scorer
        peak = integer.peak(self.inputs)
        # The second part covers the rounding of the float score itself.
        error = self.scorer.error(self.inputs, integer) + peak * 1e-12
        return Certificate(peak, math.ldexp(error, -integer.bits), self.scorer.rounding(self.inputs))

    @property
    def fingerprint(self) -> int:
        """32 bits over everything that decides the device's answers."""
        return digest32(self.model_dump(mode="json", include={"inputs", "integer"}, exclude_defaults=True))

    @classmethod
    def from_estimator(
        cls,
        estimator: object,
        X: object,
        y: object = None,
        *,
        name: str = "model",
        schema: Schema | None = None,
    ) -> Model:
        """Export a fitted firmfit estimator, scikit-learn classifier or pipeline.

        `X` holds raw rows like those that it was fitted on. `y`, their labels, is needed only to
        calibrate a classifier that has no probabilities of its own. `schema` adds units and ranges.
        """
        from ..importing.estimator import from_estimator

        return from_estimator(estimator, X, y, name, schema)

    @classmethod
    def load(cls, path: PathLike) -> Model:
        data = read_file(path, MAX_FILE_BYTES)
        try:
            content = json.loads(data)
            require(isinstance(content, dict) and "format_version" in content, "it has no format_version")
            require(
                content["format_version"] == FORMAT_VERSION,
                f"its format_version is {content['format_version']!r}, and firmfit {VERSION} reads "
                f"{FORMAT_VERSION}; upgrade firmfit",
            )
            return cls.model_validate(content)
        except (ValueError, ArithmeticError, LookupError, RecursionError) as error:
            reason = first_problem(error) if isinstance(error, ValidationError) else error
            if isinstance(error, ArithmeticError):
                reason = "a number is too large"
            raise InputError(f"{path} is not a usable firmfit model: {reason}.") from error

    def save(self, path: PathLike) -> None:
        write_file(path, self.model_dump_json(indent=1) + "\n")

    def read(self, data: object) -> list[Floats]:
        """The model's inputs out of a file, a DataFrame or an array. Columns are matched by name."""
        return read_inputs(self.inputs, self.source_columns, data)

    def encode(self, values: Values) -> Ints:
        """Records as the device takes them: a row of field values each."""
        return np.array([input.encode(column) for input, column in zip(self.inputs, values, strict=True)]).T

    def locate(self, records: Ints) -> tuple[Sequence[Ints], Sequence[NDArray[np.uint8]]]:
        """Per input, the positions and flags of device records."""
        located = [input.locate(column) for input, column in zip(self.inputs, records.T, strict=True)]
        return [position for position, _ in located], [status for _, status in located]

    def decode(self, records: Ints) -> list[Floats]:
        """The values that device records stand for."""
        return [input.decode(at) for input, at in zip(self.inputs, self.locate(records)[0], strict=True)]

    def screen(self, values: Values) -> tuple[Values, Sequence[NDArray[np.uint8]]]:
        return screen_all(self.inputs, values)

    def reference(self, records: Ints) -> Results:
        """What the device must answer for these records, bit for bit."""
        return _in_blocks(lambda block: self._integer_results(records[block].T), len(records))

    def results(self, data: object, *, integer: bool = False) -> Results:
        """The score, label and flags of each row, from the float model or as the device computes them."""
        return self.results_of(self.read(data), integer=integer)

    def results_of(self, values: Values, *, integer: bool = False) -> Results:
        def score(block: slice) -> Results:
            columns = [np.ascontiguousarray(column[block]) for column in values]
            if integer:
                return self._integer_results(
                    input.encode(c) for input, c in zip(self.inputs, columns, strict=True)
                )
            usable, statuses = self.screen(columns)
            return self._decide(self.scorer.score(usable), self.threshold, statuses)

        return _in_blocks(score, len(values[0]))

    def predict(self, data: object, *, integer: bool = False) -> NDArray[np.object_]:
        """The user's own label for each row, or None where there is no result."""
        return self.labels.spell(self.results(data, integer=integer).label)

    def margins(self, results: Results) -> Floats:
        """Scores less the threshold, which the metrics take: NaN where there is no result."""
        threshold = self.integer.threshold if results.score.dtype.kind == "i" else self.threshold
        return np.where(results.label == Label.NO_RESULT, np.nan, results.score - threshold)

    def probability(self, results: Results) -> Floats:
        """The probability of the positive label: NaN without a result, or without a calibration."""
        if results.score.dtype.kind == "i":
            parts = self.device_probability(results)
            return np.where(parts == NO_PROBABILITY, np.nan, parts / CERTAIN)
        known = self.calibration(results.score) if self.calibration else np.nan
        return np.where(results.label == Label.NO_RESULT, np.nan, known)

    def device_probability(self, results: Results) -> Ints:
        known = self.integer.calibration(results.score) if self.integer.calibration else NO_PROBABILITY
        return np.where(results.label == Label.NO_RESULT, NO_PROBABILITY, known)

    def _integer_results(self, fields: Iterable[Ints]) -> Results:
        positions, statuses = zip(*map(Input.locate, self.inputs, fields), strict=True)
        return self._decide(self.integer.scorer.score(positions), self.integer.threshold, statuses)

    def _decide(
        self, score: NDArray[Any], threshold: float, statuses: Sequence[NDArray[np.uint8]]
    ) -> Results:
        label = np.add(score > threshold, Label.NEGATIVE, dtype=np.int64)
        flags = np.bitwise_or.reduce(statuses)
        if flags.any():
            label[lacks_result(self.inputs, statuses)] = Label.NO_RESULT
        return Results(score, label, flags)


def integer_threshold(threshold: float, bits: int) -> int:
    """An integer is above this exactly when it is above the scaled threshold."""
    return math.floor(min(max(math.ldexp(threshold, bits), -INT32_MAX), INT32_MAX - 1))


def _in_blocks(score: Callable[[slice], Results], records: int) -> Results:
    parts = map_blocks(score, records)
    return Results(
        *(np.concatenate([getattr(p, name) for p in parts]) for name in ("score", "label", "flags"))
    )
