"""A kernel within another, for a scorer that goes on from another's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...trainer.heads.largest import Classes, LargestHead
from ...trainer.model.model import Model, Optimize
from ...trainer.scorers import IntegerScorer
from ..interface import Interface
from ..stages.screening.record import Record, record_of
from .protocol import Kernel

KernelOf = Callable[[Model, Interface, Optimize], Kernel]


@dataclass(frozen=True)
class Inner:
    """What its template sees under these names. `nesting.h.j2` prints it."""

    kernel: Kernel
    model: Model
    record: Record


def inner_of(
    model: Model,
    scorer: IntegerScorer,
    score_names: Sequence[str],
    function: str,
    interface: Interface,
    optimize: Optimize,
    kernel_of: KernelOf,
) -> Inner:
    """A kernel asks a model only for its integer scorer and for the names of its scores."""
    head = LargestHead.model_construct(
        classes=Classes.model_construct(names=tuple(score_names)), calibration=None
    )
    integer = model.integer.model_copy(update={"scorer": scorer})
    own = model.model_copy(update={"integer": integer, "head": head})
    kernel = replace(kernel_of(own, interface, optimize), score_step=1)  # the outer one takes whole scores
    return Inner(kernel, own, replace(record_of(interface), scorer=function))
