"""python -m benchmarks [PART ...]: measure, and rewrite the tables of docs/benchmarks.md."""

import os
import re
import sys
from functools import partial
from pathlib import Path

from .accuracy import accuracy
from .alarms import alarms
from .commands import commands
from .device import device
from .host import host
from .imports import imports
from .ranges import ranges
from .reading import reading
from .signal_peers.tables import signal_peers
from .signals import signals
from .task_costs import task_costs
from .tasks import tasks

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
PARTS = {
    "accuracy": accuracy,
    "ranges": ranges,
    "device": partial(device, PAGE.with_name("accuracy_and_cost.svg")),
    "tasks": tasks,
    "task_costs": task_costs,
    "imports": imports,
    "signals": signals,
    "signal-peers": partial(signal_peers, PAGE.with_name("signals_and_cost.svg")),
    "alarms": alarms,
    "host": host,
    "reading": reading,
    "commands": commands,
}

if __name__ == "__main__":
    if "FIRMFIT_DATA" not in os.environ or not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(
            f"{__doc__}\nThe parts are {', '.join(PARTS)}.\n"
            "FIRMFIT_DATA must name the folder of public tables that the page describes."
        )
    # pip gives an installed firmfit its bytecode, so a timed command should not compile it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for part in sys.argv[1:] or PARTS:
        for name, table in PARTS[part]().items():
            print(table, flush=True)
            before, after = re.split(rf"(?<=<!-- {name} -->\n)(?:\|.*\n)*", PAGE.read_text("utf-8"))
            PAGE.write_text(before + table + after, "utf-8")
