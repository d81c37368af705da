"""The three shapes of a model. Each has a float form, an integer form and a bound between the two."""

from typing import Annotated

from pydantic import Field

from .curves import IntegerSumOfCurves, SumOfCurves
from .spread import IntegerSpread, Spread
from .trees import IntegerSumOfTrees, SumOfTrees

__all__ = [
    "IntegerScorer",
    "IntegerSpread",
    "IntegerSumOfCurves",
    "IntegerSumOfTrees",
    "Scorer",
    "Spread",
    "SumOfCurves",
    "SumOfTrees",
]

Scorer = Annotated[SumOfCurves | Spread | SumOfTrees, Field(discriminator="shape")]
IntegerScorer = Annotated[
    IntegerSumOfCurves | IntegerSpread | IntegerSumOfTrees, Field(discriminator="shape")
]
