"""Building firmware, running it, and comparing it with Python."""

from typing import TYPE_CHECKING

from ..trainer.support.lazy import lazy_exports

if TYPE_CHECKING:
    from .budgets import Budget as Budget
    from .building import build as build
    from .profiling import profile as profile
    from .streaming import stream as stream
    from .targets import connect as connect
    from .verifying import verify as verify

_MODULES = {
    "Budget": "budgets",
    "build": "building",
    "connect": "targets",
    "profile": "profiling",
    "stream": "streaming",
    "verify": "verifying",
}
__all__ = [*_MODULES]
__getattr__ = lazy_exports(__name__, _MODULES)
