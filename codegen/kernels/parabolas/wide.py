"""The kernel of wide parabolas, which is the same for speed and for size."""

from dataclasses import dataclass
from itertools import accumulate

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.curves.wide import FURTHEST, LARGEST_SCORE, LIMB_BITS, IntegerWideParabolas
from ...c.rom import Column, Rom, array
from ...interface import Interface
from ...stages.screening.table import screening
from ..protocol import Kernel


@dataclass(frozen=True, kw_only=True)
class WideKernel(Kernel):
    outputs: int
    models: int
    width: int  # of one model's scores
    limbs: int
    dropped_limbs: int
    starts: Rom
    coefficients: Rom
    furthest: int = FURTHEST
    largest_score: int = LARGEST_SCORE


def wide_kernel(model: Model, interface: Interface, optimize: Optimize) -> WideKernel:
    scorer, prefix = model.integer.scorer, interface.prefix
    assert isinstance(scorer, IntegerWideParabolas)
    limbs = scorer.limbs(model.inputs)
    borders = list(accumulate((len(term.starts) for term in scorer.terms), initial=0))
    columns = {
        "first_piece": Column(borders[:-1], f"its first row in {prefix}_starts, which is that of a gap"),
        "end_piece": Column(borders[1:], "the row after its last"),
    }
    parabolas = [parabola for term in scorer.terms for piece in term.parabolas for parabola in piece]
    numbers = [number for parabola in parabolas for number in parabola]
    in_limbs = [(number >> (LIMB_BITS * limb)) % 2**LIMB_BITS for number in numbers for limb in range(limbs)]
    return WideKernel(
        template="kernels/parabolas/wide.h.j2",
        screening=screening(interface, columns),
        outputs=scorer.outputs,
        models=scorer.models,
        width=scorer.outputs // scorer.models,
        limbs=limbs,
        wide_bits=LIMB_BITS * limbs,
        dropped_limbs=scorer.dropped_limbs,
        starts=array(prefix, "starts", [max(start, 0) for term in scorer.terms for start in term.starts]),
        coefficients=array(prefix, "coefficients", in_limbs),
    )
