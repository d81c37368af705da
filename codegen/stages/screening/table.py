"""Range, missing and category checks as one table-driven function, which handles every bit pattern."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from ....trainer.inputs.input import NO_POSITION, TYPES, FieldType
from ...c.branches import indented
from ...c.literals import is_unsigned, narrowest, signed
from ...c.rom import Column, Rom
from ...interface import Field, Interface
from ...units import category_names, stretch
from .rules import MEANINGS, Rule, placing, rule_of

# Of the 16-bit positions, the highest is NOWHERE, and the one after an input's span is for an unknown category.
_WIDEST_NARROW_SPAN = 2**16 - 3
# Thumb-1 has no room for a marker in an instruction. Each of these is 1 for the marker alone.
_THUMB_TESTS: dict[FieldType, tuple[str, int]] = {
    "int16": ("0u - (uint32_t)value", 15),
    "uint16": ("1u + (uint32_t)value", 16),
}


@dataclass(frozen=True)
class Marker:
    """A field type's value for "not measured"."""

    type: FieldType
    value: str
    thumb_test: str | None


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    meaning: str


@dataclass(frozen=True)
class Screening:
    narrow: bool  # whether a position fits 16 bits
    value_type: str  # holds the value of any field
    markers: list[Marker]
    constants: list[Constant]  # that the table's cells are spelt with
    inputs: Rom  # a row per input. A trait in which no two inputs differ has no column.
    codes: Rom | None  # missing codes and sparse categories, input after input
    loading: list[str]  # C that reads `value`, and returns if it is the marker
    placing: list[str]
    shared_low: int | None  # the lowest valid value, if all inputs have the same
    stride: str | None  # from one field to the next, where all have one size
    all_required: bool

    @property
    def position_type(self) -> str:
        return "unsigned" if self.narrow else "uint32_t"

    @property
    def offset(self) -> str:
        """C for the place in the struct of the field `input`, whose row is `row`."""
        return f"input * {self.stride}" if self.stride else self.inputs.member("offset")


def screening(
    interface: Interface,
    own_columns: Mapping[str, Column],
    notes: Sequence[str] = (),
    widest_narrow_span: int = _WIDEST_NARROW_SPAN,
) -> Screening:
    """A kernel adds its `own_columns` to the table, so that one pointer walks through all of them.

    Its `notes` say, for each input, what they hold.
    """
    prefix, fields = interface.prefix, interface.fields
    types = [type for type in TYPES if any(field.input.type == type for field in fields)]
    rules = {rule_of(field) for field in fields}
    value_type = "int" if types == ["int16"] else "int32_t"
    has_one_size = len({field.bits for field in fields}) == 1

    columns = {**_ends(fields), **_traits(interface, types), **own_columns}
    shared_low = None
    if len(set(columns["low"].values)) == 1:
        shared_low = columns.pop("low").values[0]
    if not has_one_size:
        columns["offset"] = Column([field.offset for field in fields], "of the field, in bytes")
    codes, code_columns = _codes(interface)
    ranges = [describe_range(field) for field in fields]
    row_notes = [f"{range}: {note}" for range, note in zip(ranges, notes, strict=True)] if notes else ranges
    inputs = Rom(prefix, "inputs", columns | code_columns, row_notes, is_struct=True)

    constants = []
    if len(rules) > 1:
        constants += [Constant(rule.name, rule.value, MEANINGS[rule]) for rule in Rule]
    if len(types) > 1:
        constants += [Constant(type.upper(), code, f"a field of {type}_t") for code, type in enumerate(types)]
    return Screening(
        narrow=all(field.input.span <= widest_narrow_span for field in fields),
        value_type=value_type,
        markers=[_marker(prefix, type) for type in types],
        constants=constants,
        inputs=inputs,
        codes=codes,
        loading=_loading(inputs, types, value_type),
        placing=placing(prefix, rules),
        shared_low=shared_low,
        stride=f"sizeof(in->{fields[0].name})" if has_one_size else None,
        all_required=all(field.input.required for field in fields),
    )


def describe_range(field: Field) -> str:
    return field.input.name if field.input.categories else stretch(field.input, 0, field.input.span)


def _marker(prefix: str, type: FieldType) -> Marker:
    value, *_ = TYPES[type]
    if type not in _THUMB_TESTS:
        return Marker(type, signed(value), None)
    moved, shift = _THUMB_TESTS[type]
    return Marker(type, signed(value), f"({prefix}_opaque({moved}) >> {shift}) == 1u")


def _ends(fields: Sequence[Field]) -> dict[str, Column]:
    """Each input's lowest and highest value. Listed categories have their positions there instead."""
    lows = [0 if field.sparse else field.input.low for field in fields]
    highs = [field.input.span if field.sparse else field.input.high for field in fields]
    return {
        "low": Column(lows, "the lowest valid value", _spell_ends(fields, lows, "MIN")),
        "high": Column(highs, "the highest valid value", _spell_ends(fields, highs, "MAX")),
    }


def _spell_ends(fields: Sequence[Field], values: Sequence[int], suffix: str) -> list[str]:
    type, spellings = narrowest(values), []
    for field, value in zip(fields, values, strict=True):
        if field.sparse:
            spellings.append(str(value))
        elif is_unsigned(field.input.type) and not is_unsigned(type):
            spellings.append(f"({type}){field.constant(suffix)}")
        else:
            spellings.append(field.constant(suffix))
    return spellings


def _traits(interface: Interface, types: list[FieldType]) -> dict[str, Column]:
    """The columns in which some inputs differ."""
    upper, fields = interface.prefix.upper(), interface.fields
    own_types, rules = [field.input.type for field in fields], [rule_of(field) for field in fields]
    traits = {
        "type": Column(
            [types.index(type) for type in own_types],
            "of the field",
            [f"{upper}_{type.upper()}" for type in own_types],
        ),
        "rule": Column(rules, "for a value outside low to high", [f"{upper}_{rule.name}" for rule in rules]),
        "required": Column([int(field.input.required) for field in fields], "1: no result if it is flagged"),
    }
    return {name: column for name, column in traits.items() if len(set(column.values)) > 1}


def _codes(interface: Interface) -> tuple[Rom | None, dict[str, Column]]:
    """The table of codes, and the columns that say which of its rows are an input's."""
    codes, positions, notes, counts = [], [], [], []
    for field in interface.fields:
        input = field.input
        for code in input.device_codes:
            codes.append(code)
            positions.append(NO_POSITION)
            notes.append(f"{input.name} not measured")
        listed = input.codes if field.sparse else []
        for position, (code, name) in enumerate(zip(listed, category_names(input), strict=False)):
            codes.append(code)
            positions.append(position)
            notes.append(f"{input.name} {name}")
        counts.append(len(input.device_codes) + len(listed))
    if not codes:
        return None, {}
    columns = {
        "code": Column(codes, "the field's value"),
        "at": Column(positions, "its position, or -1 for none"),
    }
    borders = list(accumulate(counts, initial=0))
    return Rom(interface.prefix, "codes", columns, notes), {
        "first_code": Column(borders[:-1], f"its first row in {interface.prefix}_codes"),
        "end_code": Column(borders[1:], "the row after its last"),
    }


def _loading(inputs: Rom, types: list[FieldType], value_type: str) -> list[str]:
    prefix, upper = inputs.prefix, inputs.prefix.upper()

    def load(type: FieldType) -> list[str]:
        return [
            f"value = ({value_type})*(const {type}_t *)field;",
            f"if ({prefix}_is_marker_{type}(value) != 0) {{ return {upper}_FLAG_MISSING | {upper}_ABSENT; }}",
        ]

    *tested, last = types
    if not tested:
        return load(last)
    text: list[str] = []
    for type in tested:
        keyword = "} else if" if text else "if"
        text += [f"{keyword} ({inputs.member('type')} == {upper}_{type.upper()}) {{", *indented(load(type))]
    return [*text, "} else {", *indented(load(last)), "}"]
