"""The three shapes of a model. Each has a float form, an integer form and a bound between the two."""

from typing import Annotated

from pydantic import Field

from .curves.scorer import IntegerSumOfCurves, SumOfCurves
from .owod.scorer import IntegerSpread, Spread
from .trees.scorer import IntegerSumOfTrees, SumOfTrees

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
