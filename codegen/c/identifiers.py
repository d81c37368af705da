"""C names for a model, its fields and their constants."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import count

from anyascii import anyascii

from ...trainer.inputs.input import Input

_RESERVED = set(re.sub("#.*", "", files(__package__).joinpath("reserved.txt").read_text("utf-8")).split())
# A header of one of these names would hide a system header, or a file of the link.
_HEADERS = {"arduino", "ctype", "features", "firmfit_link", "firmfit_model", "limits", "math", "signal"}
_HEADERS |= {f"firmfit_link_{part}" for part in ("alarm", "measure", "records", "samples", "state")}
_HEADERS |= {"stddef", "stdint", "stdio", "stdlib", "string", "time"}
_HEADERS |= {"alloca", "endian", "inttypes", "newlib", "stdarg", "stdbool", "strings"}  # which those include
# The templates' constants, less the model's prefix. One of a single word cannot be taken for a field's.
_OWN_CONSTANTS = {
    "CLASS_COUNT", "FIRMFIT_H", "FLAG_MISSING", "FLAG_OUT_OF_RANGE", "FLAG_UNKNOWN", "INPUT_COUNT",
    "INPUT_MISSING", "INTERFACE_ID", "LEAF_STEP", "NEGATIVE_NAME", "NO_PROBABILITY", "NO_RESULT", "NO_VALUE",
    "ONE_FLAGGED", "ONE_SCORER", "POSITIVE_NAME", "RATE_MILLIHERTZ", "READ_HOP", "READ_I16", "READ_I32", "READ_U8",
    "READ_U16", "READ_U32", "READ_WINDOW", "SCORE_BITS", "STEPS_16", "STEPS_32", "SUM_LIFT", "WEIGHT_LIFT",
}  # fmt: skip
_FIELD_CONSTANTS = ("MIN", "MAX", "MISSING", "INDEX", "UNKNOWN")
_ALARM_CONSTANTS = ("NEEDED", "LAST", "REFRACTORY", "NO_SIGNAL", "QUIET", "HELD", "ON", "RAISED")
_LONGEST = 48
_MOST_ZEROS = 9  # in a scale that is written out
SIGNIFICANT = 63  # C99 promises to tell names apart by this many characters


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


def name_inputs(inputs: Sequence[Input], channels: Sequence[Input] = ()) -> list[Names]:
    """Distinct names that do not depend on the inputs' order. One that is already good C comes first.

    A front end's `channels` have chosen theirs before, so that those do not change with its features.
    """
    taken = set(_OWN_CONSTANTS)
    _claim_inputs(channels, taken)
    return _claim_inputs(inputs, taken)


def name_classes(
    inputs: Sequence[Input], classes: Sequence[str], channels: Sequence[Input] = ()
) -> list[str]:
    """A constant for each class, which is free with _NAME after it too."""
    taken, constants = set(_OWN_CONSTANTS), []
    _claim_inputs(channels, taken)
    _claim_inputs(inputs, taken)
    for name in classes:
        base = f"class_{_words(_spell_signs(name)) or 'unnamed'}".upper()
        free = next(each for each in _variants(base) if taken.isdisjoint([each, f"{each}_NAME"]))
        taken.update([free, f"{free}_NAME"])
        constants.append(free)
    return constants


def name_alarm(inputs: Sequence[Input], channels: Sequence[Input] = ()) -> str:
    """What the alarm's constants begin with. That is ALARM, unless a category has one of them, as "on" of a
    column "alarm" would. The category keeps its name, so that adding an alarm changes no constant in use.
    """
    taken = set(_OWN_CONSTANTS)
    _claim_inputs(channels, taken)
    _claim_inputs(inputs, taken)
    return next(
        stem for stem in _variants("ALARM") if taken.isdisjoint(f"{stem}_{own}" for own in _ALARM_CONSTANTS)
    )


def _claim_inputs(inputs: Sequence[Input], taken: set[str]) -> list[Names]:
    ordered = sorted(inputs, key=lambda input: (_words(input.name) != input.name, input.name))
    fields = {input.name: _claim_field(input, taken) for input in ordered}
    categories = {input.name: _claim_categories(input, fields[input.name], taken) for input in ordered}
    return [Names(fields[input.name], categories[input.name]) for input in inputs]


def scale_suffix(exponent: int) -> str:
    """_x100 for a field in hundredths, and _div100 for one in hundreds."""
    if exponent == 0:
        return ""
    zeros = abs(exponent)
    scale = 10**zeros if zeros <= _MOST_ZEROS else f"1e{zeros}"
    return f"_x{scale}" if exponent < 0 else f"_div{scale}"


def _claim_field(input: Input, taken: set[str]) -> str:
    """The first name whose constants are all free. They join `taken`."""

    def constants(field: str) -> set[str]:
        return {f"{field}_{constant}".upper() for constant in _FIELD_CONSTANTS}

    bases = _variants(_identifier(input.name, "input", _RESERVED))
    fields = (base + scale_suffix(input.exponent) for base in bases)
    free = next(field for field in fields if taken.isdisjoint(constants(field)))
    taken.update(constants(free))
    return free


def _claim_categories(input: Input, field: str, taken: set[str]) -> dict[str, str]:
    """A free constant for each category that is not simply its own code. They join `taken`."""
    constants = {}
    for category, code in (input.categories or {}).items():
        if category != str(code):
            base = f"{field}_{_words(_spell_signs(category)) or 'category'}".upper()
            constants[category] = next(name for name in _variants(base) if name not in taken)
            taken.add(constants[category])
    return constants


def _spell_signs(category: str) -> str:
    """Keep apart blood groups such as A+ and A-, and bands such as <40 and >40."""
    category = re.sub(r"^-|-$", " minus ", category)
    for sign, word in {"+": "plus", "<": "below", ">": "above"}.items():
        category = category.replace(sign, f" {word} ")
    return category
