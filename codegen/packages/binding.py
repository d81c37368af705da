"""firmfit_model.h, which binds the serial link to one model and checks the names that applications use.

The link copies a record's bytes into the struct, and the kernels use few of the header's constants, so no
record would show a wrong name. The binding therefore spells each name as an application does. The compiler
settles every check, which keeps the link's size the same for any number of inputs.
"""

from dataclasses import dataclass

from ...trainer.inputs.input import Flag
from ...trainer.model.model import Model
from ..c.literals import hexadecimal, signed
from ..interface import Field, Interface, interface_of
from ..rendering import render_for
from ..stages import head_of
from ..stages.alarm.stage import AlarmStage, alarm_of

# The link answers with one byte: 1 if all checks hold, or else the code of the first that fails.
ALL_HOLD = 1
_CODES = range(2, 256)
_TERM_MEMBERS = {"term": "int32_t", "status": "uint8_t"}


@dataclass(frozen=True)
class Check:
    subject: str  # as a report names it
    condition: str  # C, in the macros of the template
    has_call: bool = False  # inside sizeof, which cppcheck has to be told is meant


def _constants(model: Model) -> dict[str, str]:
    """The header's numbers, other than those of a field."""
    interface, scorer = interface_of(model), model.integer.scorer
    constants = dict(head_of(model).numbers)
    constants |= {f"FLAG_{flag.name}": f"{flag.value}u" for flag in Flag}
    constants |= {
        "FINGERPRINT": hexadecimal(model.fingerprint),
        "INTERFACE_ID": hexadecimal(interface.id),
        "INPUT_COUNT": f"{len(model.inputs)}u",
        "SCORE_BITS": signed(scorer.bits),
    }
    if isinstance(scorer.explained_bias, int):
        constants["BIAS"] = signed(scorer.explained_bias)
    return {f"{interface.prefix.upper()}_{name}": value for name, value in constants.items()}


def _number_checks(constants: dict[str, str]) -> list[Check]:
    return [Check(name, f"FIRMFIT_SAME_NUMBER({name}, {value})") for name, value in constants.items()]


def _type_check(subject: str, value: str, type: str, has_call: bool = False) -> Check:
    return Check(f"the type of {subject}", f"FIRMFIT_HAS_TYPE({value}, {type})", has_call)


def _member_checks(field: Field, struct: str, variable: str) -> list[Check]:
    """The template declares the `variable` of that struct."""
    type = f"{field.prefix}_{struct}_t"
    return [
        _type_check(f"{type}.{field.name}", f"{variable}.{field.name}", f"{field.input.type}_t"),
        Check(f"the place of {type}.{field.name}", f"offsetof({type}, {field.name}) == {field.offset}u"),
        *_number_checks(field.constants),
    ]


def _input_checks(field: Field) -> list[Check]:
    missing = Check(
        f"{field.name} in {field.prefix.upper()}_INPUT_MISSING",
        f"unmeasured.{field.name} == {field.literal(field.input.marker)}",
    )
    return [*_member_checks(field, "input", "unmeasured"), missing]


def _sample_checks(samples: Interface) -> list[Check]:
    timing, prefix = samples.timing, samples.prefix
    assert timing
    numbers = {"WINDOW": timing.window, "HOP": timing.hop, "RATE_MILLIHERTZ": timing.millihertz}
    constants = {f"{prefix.upper()}_{name}": f"{value}u" for name, value in numbers.items() if value}
    return [
        *(check for field in samples.members for check in _member_checks(field, "sample", "sample")),
        *_number_checks(constants),
        _type_check(f"{prefix}_push", f"{prefix}_push(0, &sample, 0u, 0)", "unsigned", has_call=True),
    ]


def _alarm_checks(alarm: AlarmStage, interface: Interface) -> list[Check]:
    calls = {"update": ("(0, result)", "uint8_t")}
    if interface.samples:
        calls = {"state": ("(0)", "uint8_t"), "take": ("(0)", "unsigned")}
    found = _number_checks(alarm.numbers)
    for function, (arguments, type) in calls.items():
        name = f"{interface.prefix}_alarm_{function}"
        found.append(_type_check(name, name + arguments, type, has_call=True))
    return found


def checks(model: Model) -> list[Check]:
    """Everything in the header's interface that running its functions would not show."""
    interface, head = interface_of(model), head_of(model)
    prefix = interface.prefix
    found = [check for field in interface.members for check in _input_checks(field)]
    found += _number_checks(_constants(model))
    for suffix, text in head.texts.items():
        name = f"{prefix.upper()}_{suffix}"
        found.append(Check(name, f"FIRMFIT_SAME_TEXT({name}, {text})"))
    # The template declares a variable of each struct, under that name.
    for struct, members in {"result": head.result_members, "term": _TERM_MEMBERS}.items():
        for member, type in members.items():
            found.append(_type_check(f"{prefix}_{struct}_t.{member}", f"{struct}.{member}", type))
    for function, type in head.functions.items():
        name = f"{prefix}_{function}"
        found.append(_type_check(name, f"{name}(result)", type, has_call=True))
    if interface.samples:
        found += _sample_checks(interface.samples)
    if alarm := alarm_of(model):
        found += _alarm_checks(alarm, interface)
    return found


def _coded_checks(model: Model) -> list[tuple[int, Check]]:
    return [(_CODES[index % len(_CODES)], check) for index, check in enumerate(checks(model))]


def subjects_of(model: Model, code: int) -> list[str]:
    """What a device's code can stand for. A wide model has more checks than there are codes."""
    return [check.subject for own, check in _coded_checks(model) if own == code]


def binding(model: Model) -> bytes:
    context = {"head": head_of(model), "checks": _coded_checks(model), "all_hold": ALL_HOLD}
    return render_for(model, "packages/firmfit_model.h", alarm=alarm_of(model), **context)
