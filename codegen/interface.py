"""The input and sample structs: their fields, their order in memory, and the ID of them and the outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..trainer.inputs.input import Input
from ..trainer.model.model import Model
from ..trainer.support.arrays import Ints
from ..trainer.support.frozen import digest32
from .c.identifiers import Names, model_prefix, name_inputs
from .c.literals import signed


@dataclass(frozen=True)
class Field:
    index: int
    input: Input
    names: Names
    offset: int
    prefix: str
    may_skip_screening: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return self.names.field

    @property
    def bits(self) -> int:
        return 8 * _size(self.input)

    def constant(self, suffix: str) -> str:
        return f"{self.prefix}_{self.name}_{suffix}".upper()

    def literal(self, value: int) -> str:
        if self.input.type == "uint16":
            return f"{value}u"
        if value < 0 and value != self.input.marker:
            return f"({value})"  # the field's type holds its magnitude too
        return signed(value)

    @property
    def constants(self) -> dict[str, str]:
        """The macros that the header defines for this field."""
        input = self.input
        values = {self.constant("MIN"): input.low, self.constant("MAX"): input.high}
        if input.categories:
            for category, name in self.names.categories.items():
                values[f"{self.prefix.upper()}_{name}"] = input.categories[category]
            values[self.constant("UNKNOWN")] = input.unknown_code
        values[self.constant("MISSING")] = input.marker
        literals = {name: self.literal(value) for name, value in values.items()}
        return {self.constant("INDEX"): f"{self.index}u", **literals}

    @property
    def sparse(self) -> bool:
        """Whether category codes leave gaps, so that a position is not a subtraction away."""
        return self.input.span != self.input.high - self.input.low

    @property
    def example(self) -> int:
        return self.input.low if self.input.categories else (self.input.low + self.input.high) // 2

    @property
    def description(self) -> str:
        input = self.input
        parts = [self._describe_categories()] if input.categories else self._describe_numbers()
        if input.out_of_range == "missing" and not input.categories:
            parts.append("any other value counts as missing")
        if input.missing_codes:
            codes = [
                f"{code} ({input.spell(code)})" if input.exponent and code else str(code)
                for code in input.missing_codes
            ]
            parts.append(f"{' or '.join(codes)} means not measured")
        if input.required:
            parts.append("required")
        return "; ".join(part for part in parts if part)

    def _describe_categories(self) -> str:
        named = [f'{self.prefix.upper()}_{name} ("{text}")' for text, name in self.names.categories.items()]
        return "one of " + ", ".join(named or self.input.categories or ())

    def _describe_numbers(self) -> list[str]:
        input = self.input
        valid = f"valid {input.spell(input.low)} to {input.spell(input.high)}"
        if input.exponent:
            example = f"pass {self.example} for {input.spell(self.example)}"
            parts = [f"in steps of {input.spell(1)}{input.unit_suffix}", f"{valid}: {example}"]
        else:
            parts = [input.unit, valid]
        return parts


class FeatureField(Field):
    """An input that the front end fills."""

    may_skip_screening = True


class SampleField(Field):
    """A channel. It has no value for "not measured": after a gap, the front end starts anew."""

    @property
    def constants(self) -> dict[str, str]:
        return {
            self.constant("MIN"): self.literal(self.input.low),
            self.constant("MAX"): self.literal(self.input.high),
        }

    @property
    def description(self) -> str:
        return "; ".join(part for part in self._describe_numbers() if part)


@dataclass(frozen=True)
class Timing:
    rate: float | None  # samples per second
    window: int
    hop: int

    @property
    def millihertz(self) -> int | None:
        """None without a rate, or if 32 bits cannot hold it."""
        millihertz = round(1000 * (self.rate or 0))
        return millihertz if 0 < millihertz < 2**32 else None


@dataclass(frozen=True)
class Interface:
    prefix: str
    fields: list[Field]  # in the model's order
    meaning: int  # of the labels
    score_bits: int
    samples: Interface | None = None  # of a signal model's sample struct
    timing: Timing | None = None  # of those samples

    @property
    def members(self) -> list[Field]:
        """The fields in memory order: wide ones first, so that no CPU pads between them."""
        return sorted(self.fields, key=lambda field: field.offset)

    @property
    def has_sparse_field(self) -> bool:
        return any(field.sparse for field in self.fields)

    @property
    def record_bytes(self) -> int:
        return sum(_size(field.input) for field in self.fields)

    @property
    def id(self) -> int:
        """A signal model's leaves out its features, since the application does not fill those."""
        if self.samples:
            return self.samples.id
        fields = [
            [f.name, f.index, f.input.name, f.input.type, f.input.unit, f.input.exponent,
             f.input.categories, sorted(f.input.missing_codes)]
            for f in self.members
        ]  # fmt: skip
        covered = [fields, self.meaning, self.score_bits]
        if self.timing:
            covered += [self.timing.rate, self.timing.window, self.timing.hop]
        return digest32(covered)

    def pack(self, records: Ints) -> bytes:
        """Records as the little-endian bytes of the struct."""
        layout = [(field.name, np.dtype(field.input.type).newbyteorder("<")) for field in self.members]
        packed = np.empty(len(records), dtype=layout)
        for field in self.fields:
            packed[field.name] = records[:, field.index]
        return packed.tobytes()


def _size(input: Input) -> int:
    return np.dtype(input.type).itemsize


def _laid_out(kind: type[Field], inputs: Sequence[Input], names: Sequence[Names], prefix: str) -> list[Field]:
    widest_first = sorted(range(len(inputs)), key=lambda index: -_size(inputs[index]))
    offsets, end = {}, 0
    for index in widest_first:
        offsets[index] = end
        end += _size(inputs[index])
    return [kind(i, inputs[i], names[i], offsets[i], prefix) for i in range(len(inputs))]


def channels_of(model: Model) -> Sequence[Input]:
    return model.front_end.channels if model.front_end else ()


def interface_of(model: Model) -> Interface:
    prefix, front_end, channels = model_prefix(model.name), model.front_end, channels_of(model)
    meaning, bits, samples, timing = model.head.meaning, model.integer.scorer.bits, None, None
    if front_end:
        timing = Timing(front_end.rate, front_end.window, front_end.hop)
        sample_fields = _laid_out(SampleField, channels, name_inputs(channels), prefix)
        samples = Interface(prefix, sample_fields, meaning, bits, timing=timing)
    kind = FeatureField if front_end else Field
    fields = _laid_out(kind, model.inputs, name_inputs(model.inputs, channels), prefix)
    return Interface(prefix, fields, meaning, bits, samples, timing)
