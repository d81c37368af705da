"""The optional schema file: what only the user knows about a table's columns."""

import json
import math
import tomllib
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from ..errors import InputError
from ..inputs.input import Direction
from ..support.decoding import to_utf8
from ..support.files import PathLike, read_file
from ..support.frozen import Frozen, first_problem, require
from ..tables import Table

MAX_FILE_BYTES = 16 * 2**20
_Word = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)


class ColumnSchema(Frozen):
    kind: Annotated[Literal["number", "category", "ignore"] | None, _Word] = None
    unit: str = ""
    range: tuple[float, float] | None = None
    resolution: float | None = Field(default=None, gt=0)
    missing: tuple[int | float | str, ...] = ()
    required: bool = False
    out_of_range: Annotated[Literal["clamp", "missing"], _Word] = "clamp"
    direction: Annotated[Direction | None, _Word] = None
    target: float | None = None
    acceptable: float | None = None

    @field_validator("missing", mode="before")
    @classmethod
    def _listed(cls, codes: object) -> object:
        return codes if isinstance(codes, list | tuple) else [codes]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.range is None or self.range[0] < self.range[1], "range must be [lowest, highest]")
        if self.resolution is not None:
            is_power = math.isclose(10.0 ** round(math.log10(self.resolution)), self.resolution)
            require(is_power, "resolution must be a power of ten, such as 0.01, 1 or 100")
        require(
            self.kind != "category" or not self.is_numeric,
            "a category has no range, resolution, direction, target or acceptable level",
        )
        return self

    @property
    def is_numeric(self) -> bool:
        numeric = self.range, self.resolution, self.direction, self.target, self.acceptable
        return self.kind == "number" or any(entry is not None for entry in numeric)

    @property
    def exponent(self) -> int | None:
        return None if self.resolution is None else round(math.log10(self.resolution))

    @property
    def missing_cells(self) -> tuple[str, ...]:
        """Numbers and words alike, as a table takes them."""
        return tuple(map(str, self.missing))

    @property
    def missing_numbers(self) -> list[float]:
        return [number for code in self.missing if (number := _number(code)) is not None]

    @property
    def missing_texts(self) -> tuple[str, ...]:
        return tuple(str(code) for code in self.missing if _number(code) is None)


def _number(code: float | str) -> float | None:
    try:
        return float(code) if math.isfinite(float(code)) else None
    except ValueError:
        return None


class Schema(Frozen):
    format_version: Literal[1] = 1
    columns: dict[str, ColumnSchema] = Field(default_factory=dict)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        text = to_utf8(str(path), read_file(path, MAX_FILE_BYTES), None, "Save it as UTF-8.").decode()
        try:
            return cls.model_validate(tomllib.loads(text))
        except ValueError as error:
            reason = first_problem(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{path} is not a usable schema: {reason}.") from error

    def without_target(self, target: str | None, table: Table) -> tuple[Self, ColumnSchema]:
        """For a `y` that is given apart from the table: the schema of the inputs, and the rules under its name."""
        if target is None or target not in self.columns or table.has(target):
            return self, ColumnSchema()
        of_inputs = {name: rules for name, rules in self.columns.items() if name != target}
        return self.model_copy(update={"columns": of_inputs}), self.columns[target]

    def rules_for(self, table: Table) -> dict[str, ColumnSchema]:
        """By the table's own column names. A name that matches none is an error, lest a typo drop a rule."""
        listed = {
            name: rules for name, rules in self.columns.items() if rules.kind != "ignore" or table.has(name)
        }
        return {table.find(name): rules for name, rules in listed.items()}


def toml_text(text: str) -> str:
    """A TOML string, whose escapes include JSON's."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def section(column: str) -> str:
    return f"[columns.{toml_text(column)}]"


def as_schema(schema: Schema | PathLike | None) -> Schema:
    if schema is None:
        return Schema()
    return schema if isinstance(schema, Schema) else Schema.load(schema)
