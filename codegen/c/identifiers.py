"""C names for a model, its fields and their constants, and users' text made inert."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import count

from anyascii import anyascii

from ...trainer.inputs.input import Input

_RESERVED = set(re.sub("#.*", "", files(__package__).joinpath("reserved.txt").read_text("utf-8")).split())
# A header of one of these names would hide a system header, or a file of the link.
_HEADERS = {"arduino", "ctype", "features", "firmfit_link", "firmfit_model", "limits", "math", "signal"}
_HEADERS |= {"stddef", "stdint", "stdio", "stdlib", "string", "time"}
_HEADERS |= {"alloca", "endian", "inttypes", "newlib", "stdarg", "stdbool", "strings"}  # which those include
# The constants that the templates define, less the model's prefix.
_OWN_CONSTANTS = {
    "BIAS", "CERTAIN", "FINGERPRINT", "FIRMFIT_H", "FLAG_MISSING", "FLAG_OUT_OF_RANGE", "FLAG_UNKNOWN",
    "INPUT_COUNT", "INPUT_MISSING", "INTERFACE_ID", "NEGATIVE_NAME", "NO_PROBABILITY", "NO_RESULT",
    "ONE_FLAGGED",    "POSITIVE_NAME", "SCORE_BITS", "STEPS_16", "STEPS_32",
}  # fmt: skip
_FIELD_CONSTANTS = ("MIN", "MAX", "MISSING", "INDEX", "UNKNOWN")
_LONGEST = 48


@dataclass(frozen=True)
class Names:
    """What C calls one input. Constants lack the model's prefix."""

    field: str
    categories: dict[str, str]

    @property
    def constant(self) -> str:
        return self.field.upper()


def _words(text: str) -> str:
    text = text.replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u").replace("%", " pct ")
    return re.sub("[^a-z0-9]+", "_", anyascii(text).lower())[:_LONGEST].strip("_")


def _identifier(text: str, kind: str, reserved: set[str]) -> str:
    words = _words(text) or kind
    if words[0].isdigit():
        return f"{kind}_{words}"
    return f"{words}_{kind}" if words in reserved else words


def _variants(base: str) -> Iterator[str]:
    yield base
    yield from (f"{base}_{number}" for number in count(2))


def model_prefix(name: str) -> str:
    return _identifier(name, "model", _RESERVED | _HEADERS)


def name_inputs(inputs: tuple[Input, ...]) -> list[Names]:
    """Distinct names that do not depend on the inputs' order. One that is already good C comes first."""
    taken, fields = set(_OWN_CONSTANTS), {}
    ordered = sorted(inputs, key=lambda input: (_words(input.name) != input.name, input.name))
    for input in ordered:
        scale = 10 ** abs(input.exponent) if abs(input.exponent) < 10 else f"1e{abs(input.exponent)}"
        suffix = f"_{'x' if input.exponent < 0 else 'div'}{scale}" if input.exponent else ""
        for base in _variants(_identifier(input.name, "input", _RESERVED)):
            constants = {f"{base}{suffix}_{constant}".upper() for constant in _FIELD_CONSTANTS}
            if not constants & taken:
                taken |= constants
                fields[input.name] = base + suffix
                break
    categories: dict[str, dict[str, str]] = {input.name: {} for input in inputs}
    for input in ordered:
        for category in input.categories or {}:
            if category != str(input.categories and input.categories[category]):
                base = f"{fields[input.name]}_{_words(_spell_signs(category)) or 'category'}".upper()
                categories[input.name][category] = constant = next(
                    v for v in _variants(base) if v not in taken
                )
                taken.add(constant)
    return [Names(fields[input.name], categories[input.name]) for input in inputs]


def _spell_signs(category: str) -> str:
    """Keep apart blood groups such as A+ and A-, and bands such as <40 and >40."""
    category = re.sub(r"^-|-$", " minus ", category)
    for sign, word in {"+": "plus", "<": "below", ">": "above"}.items():
        category = category.replace(sign, f" {word} ")
    return category


def comment_text(text: object) -> str:
    """Text that cannot end, nest or continue a C comment."""
    printable = "".join(character if character.isprintable() else " " for character in str(text))
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable)


def string_literal(text: object) -> str:
    escaped = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in str(text).encode())
    return f'"{"".join(escaped)}"'
