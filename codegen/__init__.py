"""A model in, C out."""

from .packages.generating import generate

__all__ = ["generate"]
