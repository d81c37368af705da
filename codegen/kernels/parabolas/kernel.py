"""The kernel of a sum of parabolas. It has that of the curves, for speed or for size, and then adds the squares."""

from dataclasses import dataclass

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.curves.parabolas import HALF_BITS, IntegerParabolas
from ...c.rom import Column, Rom
from ...interface import Interface
from ..nesting import Inner, KernelOf, inner_of
from ..polylines import Polylines, polylines
from ..protocol import Kernel


@dataclass(frozen=True, kw_only=True)
class ParabolasKernel(Kernel):
    inner: Inner
    count: int
    squares: Rom
    roots: Polylines
    half_bits: int = HALF_BITS


def parabolas_kernel(
    model: Model, interface: Interface, optimize: Optimize, kernel_of: KernelOf
) -> ParabolasKernel:
    scorer, names = model.integer.scorer, model.head.score_names
    assert isinstance(scorer, IntegerParabolas)
    inner = inner_of(model, scorer.inner, names, "curve_sums", interface, optimize, kernel_of)
    squares = scorer.squares
    notes = [f'{model.inputs[square.input].name}, for "{names[square.output]}"' for square in squares]
    columns = {
        "input": Column([square.input for square in squares]),
        "score": Column([square.output for square in squares]),
        "is_taken": Column([int(square.is_taken) for square in squares], "1: it lowers the score"),
    }
    return ParabolasKernel(
        template="kernels/parabolas/squares.h.j2",
        screening=inner.kernel.screening,
        inner=inner,
        count=len(squares),
        squares=Rom(interface.prefix, "squares", columns, notes),
        roots=polylines(interface.prefix, "root", [square.root for square in squares], notes),
    )
