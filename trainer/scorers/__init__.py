"""The shapes of scorer. Each is a folder that implements `protocol.py`, and a member of both unions here."""

from typing import Annotated

from pydantic import Field

from .blend.scorer import Blend, IntegerBlend
from .curves.parabolas import IntegerParabolas, Parabolas
from .curves.per_class import CurvesPerClass, IntegerCurvesPerClass
from .curves.scorer import IntegerSumOfCurves, SumOfCurves
from .curves.wide import IntegerWideParabolas, WideParabolas
from .network.scorer import IntegerNetwork, Network
from .owod.scorer import IntegerOwod, Owod
from .protocol import IntegerScorer, Scorer
from .trees.scorer import IntegerSumOfTrees, SumOfTrees

__all__ = [
    "AnyIntegerScorer",
    "AnyScorer",
    "Blend",
    "CurvesPerClass",
    "IntegerBlend",
    "IntegerCurvesPerClass",
    "IntegerNetwork",
    "IntegerOwod",
    "IntegerParabolas",
    "IntegerScorer",
    "IntegerSumOfCurves",
    "IntegerSumOfTrees",
    "IntegerWideParabolas",
    "Network",
    "Owod",
    "Parabolas",
    "Scorer",
    "SumOfCurves",
    "SumOfTrees",
    "WideParabolas",
]

# What a model file may hold. Its "shape" says which.
AnyScorer = Annotated[
    SumOfCurves | CurvesPerClass | Owod | SumOfTrees | Network | Parabolas | WideParabolas | Blend,
    Field(discriminator="shape"),
]
AnyIntegerScorer = Annotated[
    IntegerSumOfCurves
    | IntegerCurvesPerClass
    | IntegerOwod
    | IntegerSumOfTrees
    | IntegerNetwork
    | IntegerParabolas
    | IntegerWideParabolas
    | IntegerBlend,
    Field(discriminator="shape"),
]
