"""From scores to results. Each head is a file that implements `protocol.py`, and a member of both names here."""

from .threshold import IntegerThresholdHead, ThresholdHead

# What a model file may hold.
AnyHead = ThresholdHead
AnyIntegerHead = IntegerThresholdHead
