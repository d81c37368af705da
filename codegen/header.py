"""A model as one self-contained C header."""

from decimal import ROUND_CEILING, Context

from ..trainer.errors import InputError
from ..trainer.model.model import Model, Optimize
from .interface import interface_of
from .kernels import kernel_of
from .provenance import provenance, warnings
from .rendering import render
from .self_test import self_test
from .stages import head_of
from .stages.alarm.stage import alarm_of
from .stages.front_end.stage import front_end_of
from .stages.screening.record import record_of

# Unrolled, a larger forest keeps a compiler busy for minutes.
_MOST_UNROLLED_SPLITS = 10_000


def bound_text(bound: float) -> str:
    """Three digits, rounded up so that the printed bound still holds."""
    return f"{float(Context(prec=3, rounding=ROUND_CEILING).create_decimal(bound)):.3g}"


def rounding_words(model: Model) -> list[str]:
    """What E leaves out, if anything. The front end's features are integers from the start."""
    bound = model.certificate.rounding
    if not bound or model.front_end:
        return []
    return [
        "E holds for measurements that are whole numbers of their fields' steps. Rounding a finer one to its step "
        f"can move the score further. {model.scorer.describe_rounding(bound_text(bound))}"
    ]


def check_mode(optimize: object) -> None:
    if optimize not in (None, "speed", "size"):
        raise InputError(f'"{optimize}" is not an optimize mode. Choose speed or size.')


def choose_mode(model: Model, optimize: Optimize | None) -> Optimize:
    """The mode that was asked for, or else the model's own. A very large forest is table-driven by default."""
    check_mode(optimize)
    if optimize is not None:
        return optimize
    return "size" if model.integer.scorer.branches > _MOST_UNROLLED_SPLITS else model.optimize


def header(model: Model, optimize: Optimize | None = None) -> str:
    """The text of NAME.h."""
    optimize = choose_mode(model, optimize)
    interface, certificate = interface_of(model), model.certificate
    kernel = kernel_of(model, interface, optimize)
    return render(
        model,
        "header.h",
        optimize=optimize,
        provenance=provenance(model.origin, interface),
        warnings=warnings(model.origin, interface),
        error=bound_text(certificate.error),
        rounding=rounding_words(model),
        screening=kernel.screening,
        record=record_of(interface),
        kernel=kernel,
        head=head_of(model),
        self_test=self_test(model),
        front_end=front_end_of(model, interface, optimize),
        alarm=alarm_of(model),
    )
