"""The kernel of a blend. It has the inner scorer's kernel, for speed or for size, and then the blend's steps."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from ....trainer.heads.largest import Classes, LargestHead
from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.blend.scorer import IntegerBlend
from ....trainer.scorers.blend.steps import SHARE_BITS, IntegerBend, IntegerSoftmaxStep
from ....trainer.scorers.polyline import IntegerPolyline
from ...interface import Interface
from ...stages.screening.record import Record, record_of
from ..polylines import Polylines, polylines
from ..protocol import Kernel


@dataclass(frozen=True)
class PrintedStep:
    kind: str
    first_line: int
    has_own_lines: bool  # one for each score


@dataclass(frozen=True, kw_only=True)
class BlendKernel(Kernel):
    inner: Kernel
    inner_model: Model
    inner_record: Record
    prefix: str
    count: int  # of the inner scores
    width: int  # of one fold's
    steps: list[PrintedStep]
    lines: Polylines
    share_bits: int = SHARE_BITS

    @property
    def kinds(self) -> set[str]:
        return {step.kind for step in self.steps}

    def with_inner_count(self, code: str) -> str:
        """A kernel's C counts one score per class, whereas here each fold has its own."""
        return re.sub(rf"\b{self.prefix.upper()}_CLASS_COUNT\b", f"{self.count}u", code)


def blend_kernel(
    model: Model, interface: Interface, optimize: Optimize, kernel_of: Callable[..., Kernel]
) -> BlendKernel:
    blend = model.integer.scorer
    assert isinstance(blend, IntegerBlend)
    names = [
        f"{name}, fold {fold + 1}" if blend.folds > 1 else name
        for fold in range(blend.folds)
        for name in model.head.score_names
    ]
    inner_model = _inner_model(model, blend, names)
    inner = kernel_of(inner_model, interface, optimize)
    lines: list[IntegerPolyline] = []
    notes, steps = [], []
    for number, step in enumerate(blend.steps, 1):
        has_own_lines = isinstance(step, IntegerBend) and len(step.lines) > 1
        steps.append(PrintedStep(step.kind, len(lines), has_own_lines))
        if isinstance(step, IntegerBend):
            lines += step.lines
            notes += [f'step {number}: "{name}"' for name in names] if has_own_lines else [f"step {number}"]
        elif isinstance(step, IntegerSoftmaxStep):
            lines.append(step.exponential)
            notes.append(f"step {number}: the exponential")
    return BlendKernel(
        template="kernels/blend/steps.h.j2",
        screening=inner.screening,
        inner=inner,
        inner_model=inner_model,
        inner_record=replace(record_of(interface), scorer="fold_sums"),
        prefix=interface.prefix,
        count=len(names),
        width=blend.outputs,
        steps=steps,
        lines=polylines(interface.prefix, "calibrate", lines, notes),
    )


def _inner_model(model: Model, blend: IntegerBlend, names: list[str]) -> Model:
    """All that a kernel asks of a model: its integer scorer, and the names of its scores."""
    head = LargestHead.model_construct(classes=Classes.model_construct(names=tuple(names)), calibration=None)
    return model.model_copy(
        update={"integer": model.integer.model_copy(update={"scorer": blend.inner}), "head": head}
    )
