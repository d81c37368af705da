"""Building firmware, running it, and comparing it with Python."""

from typing import TYPE_CHECKING

from ..trainer.support.lazy import lazy_exports

if TYPE_CHECKING:
    from .checks.budgets import Budget as Budget
    from .checks.profiling import profile as profile
    from .checks.streaming import stream as stream
    from .checks.targets import connect as connect
    from .checks.verifying import verify as verify
    from .toolchain.building import build as build

_MODULES = {
    "Budget": "checks.budgets",
    "build": "toolchain.building",
    "connect": "checks.targets",
    "profile": "checks.profiling",
    "stream": "checks.streaming",
    "verify": "checks.verifying",
}
__all__ = [*_MODULES]
__getattr__ = lazy_exports(__name__, _MODULES)
