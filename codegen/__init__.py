"""A model in, C out."""

from .packages.generating import generate
from .stages.front_end import test_signals

__all__ = ["generate", "test_signals"]
