"""A model in, C out."""

from .packages import generate

__all__ = ["generate"]
