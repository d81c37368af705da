"""Range, missing and category checks: one table-driven function, and a single compare for the common case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ....trainer.inputs.input import NO_POSITION, TYPES, FieldType
from ...c.literals import signed
from ...c.rom import Rom
from ...interface import Field, Interface

RULES = ["clamp", "missing", "dense", "sparse"]  # what a value outside low..high means


@dataclass(frozen=True)
class Screening:
    narrow: bool  # whether a position fits 16 bits
    markers: Mapping[FieldType, str]  # for each field type in use, its missing marker
    rules: list[str]
    inputs: Rom  # a row per input. A trait in which no two inputs differ has no column.
    codes: Rom | None  # missing codes and sparse categories, input after input


def _rule(field: Field) -> str:
    if field.input.categories:
        return "sparse" if field.sparse else "dense"
    return field.input.out_of_range


def screening(
    interface: Interface, own_columns: Mapping[str, Sequence[int]], widest_span: int = 2**16 - 3
) -> Screening:
    """A kernel adds its `own_columns` to the table, so that one pointer walks through all of them."""
    prefix, fields = interface.prefix, interface.fields
    markers = {type: signed(TYPES[type][0]) for type in TYPES if any(f.input.type == type for f in fields)}
    traits = {
        "type": [list(markers).index(field.input.type) for field in fields],
        "rule": [RULES.index(_rule(field)) for field in fields],
        "required": [int(field.input.required) for field in fields],
    }
    columns: dict[str, Sequence[int]] = {
        "low": [0 if field.sparse else field.input.low for field in fields],
        "high": [field.input.span if field.sparse else field.input.high for field in fields],
        **{name: values for name, values in traits.items() if len(set(values)) > 1},
        **own_columns,
    }
    spellings = {
        "low": ["0" if field.sparse else field.constant("MIN") for field in fields],
        "high": [str(field.input.span) if field.sparse else field.constant("MAX") for field in fields],
    }
    if len({field.bits for field in fields}) > 1:
        columns["offset"] = [field.offset for field in fields]
    special = [
        [(code, NO_POSITION) for code in field.input.device_codes]
        + [(code, position) for position, code in enumerate(field.input.codes) if field.sparse]
        for field in fields
    ]
    codes = None
    if pairs := [pair for pairs in special for pair in pairs]:
        bounds = list(accumulate(map(len, special), initial=0))
        columns |= {"first_code": bounds[:-1], "end_code": bounds[1:]}
        codes = Rom(prefix, "codes", {"code": [code for code, _ in pairs], "at": [at for _, at in pairs]})
    return Screening(
        narrow=all(field.input.span <= widest_span for field in fields),
        markers=markers,
        rules=[rule for rule in RULES if any(_rule(field) == rule for field in fields)],
        inputs=Rom(prefix, "inputs", columns, spellings),
        codes=codes,
    )


@dataclass(frozen=True)
class QuickCheck:
    """C that finds a field's position `at`. The field is flagged when `beyond` or one of `holes` holds."""

    declaration: str
    beyond: str
    holes: list[str]

    @property
    def flagged(self) -> str:
        return " || ".join([self.beyond, *self.holes])


def quick_check(field: Field) -> QuickCheck:
    """Below the range, a position wraps to a huge one. So does the missing marker: one compare finds all."""
    prefix, input = field.prefix, field.input
    if field.sparse:
        declaration = f"const {prefix}_at_t at = {prefix}_position(in, {field.constant('INDEX')});"
        return QuickCheck(declaration, f"at > {input.span}u", [])
    steps, low = f"{prefix.upper()}_STEPS_{field.bits}", field.constant("MIN")
    # Loading without the sign is shorter on Thumb, and still sends negative values out of range.
    value = f"(uint16_t)in->{field.name}" if input.type == "int16" and input.low >= 0 else f"in->{field.name}"
    return QuickCheck(
        f"const {'unsigned' if field.bits == 16 else 'uint32_t'} at = {steps}({low}, {value});",
        f"at > {steps}({low}, {field.constant('MAX')})",
        [f"at == {code - input.low}u" for code in input.device_codes if input.low <= code <= input.high],
    )
