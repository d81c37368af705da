"""A model as one self-contained C header."""

import math
from decimal import ROUND_CEILING, Context

from ..trainer.calibration import CERTAIN
from ..trainer.errors import InputError
from ..trainer.frozen import INT32_MAX
from ..trainer.model import Model, Optimize
from ..trainer.scorers import IntegerSpread, IntegerSumOfCurves
from .interface import interface_of
from .kernels.curves import CurvesKernel, curves_kernel
from .kernels.spread import SpreadKernel, spread_kernel
from .kernels.trees import TreesKernel, trees_kernel
from .rendering import render
from .rom import Rom, array
from .vectors import self_test_vectors


def bound_text(bound: float) -> str:
    """Three digits, rounded up so that the printed bound still holds."""
    return f"{float(Context(prec=3, rounding=ROUND_CEILING).create_decimal(bound)):.3g}"


def header(model: Model, optimize: Optimize | None = None) -> str:
    """The text of NAME.h. Without `optimize`, the mode is the one that the model remembers."""
    if optimize not in (None, "speed", "size"):
        raise InputError(f'"{optimize}" is not an optimize mode. Choose speed or size.')
    interface, scorer = interface_of(model), model.integer.scorer
    prefix, calibration = interface.prefix, model.integer.calibration
    optimize = optimize or model.optimize
    kernel: CurvesKernel | SpreadKernel | TreesKernel
    if isinstance(scorer, IntegerSumOfCurves):
        kernel = curves_kernel(interface, scorer, optimize)
    elif isinstance(scorer, IntegerSpread):
        kernel = spread_kernel(interface, scorer)
    else:
        kernel = trees_kernel(interface, scorer, optimize)
    records = self_test_vectors(model)
    results = model.reference(records)
    answers = {"score": results.score, "label": results.label, "flags": results.flags}
    return render(
        f"kernels/{scorer.shape}.h",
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
        small_margins=model.certificate.peak + abs(model.integer.threshold) < INT32_MAX,
        certain=CERTAIN,
        calibration=calibration,
        probabilities=array(prefix, "probabilities", calibration.table) if calibration else None,
        questions=[
            "{" + ", ".join(field.literal(int(record[field.index])) for field in interface.members) + "}"
            for record in records
        ],
        answers=Rom(prefix, "answers", {name: column.tolist() for name, column in answers.items()}),
    )
