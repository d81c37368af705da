"""The single compare with which an unrolled kernel passes a value that raises no flag."""

from dataclasses import dataclass

from ...interface import Field


@dataclass(frozen=True)
class QuickCheck:
    """C that finds a field's position `at`. The field is flagged when `beyond` or one of `holes` holds."""

    declaration: str
    beyond: str
    holes: list[str]  # the missing codes that lie inside the range

    @property
    def flagged(self) -> str:
        if not self.holes:
            return self.beyond
        return " || ".join(f"({condition})" for condition in [self.beyond, *self.holes])


def quick_check(field: Field) -> QuickCheck:
    """Below the range, a position wraps to a huge one. So does the missing marker: one compare finds all."""
    prefix, input = field.prefix, field.input
    if field.sparse:
        declaration = f"const {prefix}_at_t at = {prefix}_position(in, {field.constant('INDEX')});"
        return QuickCheck(declaration, f"at > {input.span}u", [])
    value = f"in->{field.name}"
    if input.type == "int16" and input.low >= 0:
        # Loading without the sign is shorter on Thumb, and still sends negative values out of range.
        value = f"(uint16_t){value}"
    type = "unsigned" if field.bits == 16 else "uint32_t"
    return QuickCheck(
        declaration=f"const {type} at = {_steps_to(field, value)};",
        beyond=f"at > {span_of(field)}",
        holes=[
            f"at == {code - input.low}u" for code in input.device_codes if input.low <= code <= input.high
        ],
    )


def span_of(field: Field) -> str:
    """C for the field's highest position that raises no flag."""
    span = _steps_to(field, field.constant("MAX"))
    return f"{field.prefix}_highest(screens, {span})" if field.may_skip_screening else span


def _steps_to(field: Field, value: str) -> str:
    return f"{field.prefix.upper()}_STEPS_{field.bits}({field.constant('MIN')}, {value})"
