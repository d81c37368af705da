"""The shapes of scorer. Each is a folder that implements `protocol.py`, and a member of both unions here."""

from typing import Annotated

from pydantic import Field

from .curves.scorer import IntegerSumOfCurves, SumOfCurves
from .owod.scorer import IntegerOwod, Owod
from .protocol import IntegerScorer, Scorer
from .trees.scorer import IntegerSumOfTrees, SumOfTrees

__all__ = [
    "AnyIntegerScorer",
    "AnyScorer",
    "IntegerOwod",
    "IntegerScorer",
    "IntegerSumOfCurves",
    "IntegerSumOfTrees",
    "Owod",
    "Scorer",
    "SumOfCurves",
    "SumOfTrees",
]

# What a model file may hold. Its "shape" says which.
AnyScorer = Annotated[SumOfCurves | Owod | SumOfTrees, Field(discriminator="shape")]
AnyIntegerScorer = Annotated[
    IntegerSumOfCurves | IntegerOwod | IntegerSumOfTrees, Field(discriminator="shape")
]
