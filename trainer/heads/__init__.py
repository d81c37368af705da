"""From scores to results. Each head is a file that implements `protocol.py`, and a member of both unions here."""

from typing import Annotated

from pydantic import Field

from .largest import IntegerLargestHead, LargestHead
from .threshold import IntegerThresholdHead, ThresholdHead
from .value import IntegerValueHead, ValueHead

__all__ = ["AnyHead", "AnyIntegerHead", "LargestHead", "ThresholdHead", "ValueHead"]

# What a model file may hold. Its "kind" says which.
AnyHead = Annotated[ThresholdHead | LargestHead | ValueHead, Field(discriminator="kind")]
AnyIntegerHead = Annotated[
    IntegerThresholdHead | IntegerLargestHead | IntegerValueHead, Field(discriminator="kind")
]
