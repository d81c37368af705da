"""The kernel of a blend. It has the inner scorer's kernel, for speed or for size, and then the blend's steps."""

import re
from dataclasses import dataclass

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.blend.scorer import IntegerBlend
from ....trainer.scorers.blend.steps import SHARE_BITS, IntegerBend, IntegerSoftmaxStep
from ....trainer.scorers.polyline import IntegerPolyline
from ...interface import Interface
from ..nesting import Inner, KernelOf, inner_of
from ..polylines import Polylines, polylines
from ..protocol import Kernel


@dataclass(frozen=True)
class PrintedStep:
    kind: str
    first_line: int
    has_own_lines: bool  # one for each score


@dataclass(frozen=True, kw_only=True)
class BlendKernel(Kernel):
    inner: Inner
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


def blend_kernel(model: Model, interface: Interface, optimize: Optimize, kernel_of: KernelOf) -> BlendKernel:
    blend = model.integer.scorer
    assert isinstance(blend, IntegerBlend)
    names = [
        f"{name}, fold {fold + 1}" if blend.folds > 1 else name
        for fold in range(blend.folds)
        for name in model.head.score_names
    ]
    inner = inner_of(model, blend.inner, names, "fold_sums", interface, optimize, kernel_of)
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
        screening=inner.kernel.screening,
        wide_bits=inner.kernel.wide_bits,
        inner=inner,
        prefix=interface.prefix,
        count=len(names),
        width=blend.outputs,
        steps=steps,
        lines=polylines(interface.prefix, "calibrate", lines, notes),
    )
