"""Building firmware, running it, and comparing it with Python.

Start at `api/`, which has the public function behind each command. Imports point down this list:

    cli          the commands: options in, a call of a public function, text or JSON out
    api          the public functions: they check arguments, run a check and write its files
    reports      results as blocks, for a terminal or an HTML page
    checks       verify, profile, stream, budgets and doctor
    heads        what checks and reports do differently for each head
    emulators    booting firmware behind a loopback port
    worst_case   a bound on a prediction's time, from the compiled code
    toolchain    boards and compilers
    link         the serial link, from bytes up to a device's calls
"""

from typing import TYPE_CHECKING

from ..trainer.support.lazy import lazy_exports

if TYPE_CHECKING:
    from .api.connect import connect as connect
    from .api.firmware import build as build, emulate as emulate, flash as flash
    from .api.profile import profile as profile
    from .api.stream import stream as stream
    from .api.verify import verify as verify
    from .checks.budgets import Budget as Budget
    from .checks.compared_costs import measure_costs as measure_costs
    from .checks.doctor import doctor as doctor

_MODULES = {
    "Budget": "checks.budgets",
    "build": "api.firmware",
    "connect": "api.connect",
    "doctor": "checks.doctor",
    "emulate": "api.firmware",
    "flash": "api.firmware",
    "measure_costs": "checks.compared_costs",
    "profile": "api.profile",
    "stream": "api.stream",
    "verify": "api.verify",
}
__all__ = [*_MODULES]
__getattr__ = lazy_exports(__name__, _MODULES)
