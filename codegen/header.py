"""A model as one self-contained C header."""

import math
from decimal import ROUND_CEILING, Context

from ..trainer.errors import InputError
from ..trainer.heads.calibration import CERTAIN
from ..trainer.model.model import Model, Optimize
from ..trainer.scorers import IntegerOwod, IntegerSumOfCurves
from ..trainer.support.arrays import INT32_MAX
from .c.rom import Rom, array
from .interface import interface_of
from .kernels.curves.kernel import CurvesKernel, curves_kernel
from .kernels.owod.kernel import SpreadKernel, spread_kernel
from .kernels.trees.kernel import TreesKernel, trees_kernel
from .rendering import render
from .self_test import self_test

# Unrolled, a larger forest keeps a compiler busy for minutes.
_MOST_UNROLLED_SPLITS = 10_000


def bound_text(bound: float) -> str:
    """Three digits, rounded up so that the printed bound still holds."""
    return f"{float(Context(prec=3, rounding=ROUND_CEILING).create_decimal(bound)):.3g}"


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
    interface, scorer = interface_of(model), model.integer.scorer
    prefix, calibration = interface.prefix, model.integer.head.calibration
    kernel: CurvesKernel | SpreadKernel | TreesKernel
    if isinstance(scorer, IntegerSumOfCurves):
        kernel = curves_kernel(interface, scorer, optimize)
    elif isinstance(scorer, IntegerOwod):
        kernel = spread_kernel(interface, scorer)
    else:
        kernel = trees_kernel(interface, scorer, optimize)
    records, coverage = self_test(model)
    results = model.reference(records)
    answers = {"score": results.score, "label": results.label, "flags": results.flags}
    return render(
        f"kernels/{scorer.shape.replace('spread', 'owod')}/kernel.h",
        model=model,
        interface=interface,
        p=prefix,
        P=prefix.upper(),
        optimize=optimize,
        scorer=scorer,
        kernel=kernel,
        screening=kernel.screening,
        error=bound_text(model.certificate.error),
        integer_error=math.ceil(math.ldexp(model.certificate.error, scorer.bits)),
        rounding=bound_text(model.certificate.rounding),
        small_margins=model.certificate.peak + abs(model.integer.head.threshold) < INT32_MAX,
        certain=CERTAIN,
        calibration=calibration,
        probabilities=array(prefix, "probabilities", calibration.table) if calibration else None,
        questions=[
            "{" + ", ".join(field.literal(int(record[field.index])) for field in interface.members) + "}"
            for record in records
        ],
        coverage=coverage,
        answers=Rom(prefix, "answers", {name: column.tolist() for name, column in answers.items()}),
    )
