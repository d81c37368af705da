"""Building firmware, running it, and comparing it with Python."""

from typing import TYPE_CHECKING

from ..trainer.support.lazy import lazy_exports

if TYPE_CHECKING:
    from .checks.bit_for_bit import verify as verify
    from .checks.budgets import Budget as Budget
    from .checks.connecting import connect as connect
    from .checks.profiling import profile as profile
    from .checks.streaming import stream as stream
    from .toolchain.building import build as build

_MODULES = {
    "Budget": "checks.budgets",
    "build": "toolchain.building",
    "connect": "checks.connecting",
    "profile": "checks.profiling",
    "stream": "checks.streaming",
    "verify": "checks.bit_for_bit",
}
__all__ = [*_MODULES]
__getattr__ = lazy_exports(__name__, _MODULES)
