"""The C of each shape of scorer. Each is a folder that follows `protocol.py`, and a row here."""

from collections.abc import Callable

from ...trainer.model.model import Model, Optimize
from ...trainer.scorers import (
    IntegerBlend,
    IntegerCurvesPerClass,
    IntegerNetwork,
    IntegerOwod,
    IntegerParabolas,
    IntegerScorer,
    IntegerSumOfCurves,
    IntegerSumOfTrees,
    IntegerWideParabolas,
)
from ..interface import Interface
from .blend.kernel import blend_kernel
from .curves.kernel import curves_kernel
from .curves.per_class import per_class_kernel
from .network.kernel import network_kernel
from .owod.kernel import owod_kernel
from .parabolas.kernel import parabolas_kernel
from .parabolas.wide import wide_kernel
from .protocol import Kernel
from .trees.kernel import trees_kernel

_KERNELS: dict[type[IntegerScorer], Callable[[Model, Interface, Optimize], Kernel]] = {
    IntegerSumOfCurves: curves_kernel,
    IntegerCurvesPerClass: per_class_kernel,
    IntegerOwod: owod_kernel,
    IntegerSumOfTrees: trees_kernel,
    IntegerNetwork: network_kernel,
    IntegerWideParabolas: wide_kernel,
    IntegerBlend: lambda model, interface, mode: blend_kernel(model, interface, mode, kernel_of),
    IntegerParabolas: lambda model, interface, mode: parabolas_kernel(model, interface, mode, kernel_of),
}


def kernel_of(model: Model, interface: Interface, optimize: Optimize) -> Kernel:
    return _KERNELS[type(model.integer.scorer)](model, interface, optimize)
