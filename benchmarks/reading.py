"""The time and memory that loading a large synthetic CSV file takes, beside pandas.read_csv."""

import multiprocessing
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from firmfit.trainer import read_table

from .host import MOST_MEMORY, at_most, seconds, synthetic
from .tables import against, markdown

_LOADERS: dict[str, Callable[[Path], object]] = {
    "`pandas.read_csv`": pd.read_csv,
    "`read_table`": read_table,
    "`read_table`, told the encoding": partial(read_table, encoding="ascii"),
}


def _resident_bytes(field: str) -> int:
    """From Linux, since tracemalloc does not see pyarrow's memory."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


def _peak_bytes(loader: str, path: Path) -> int:
    before = _resident_bytes("VmRSS")
    _LOADERS[loader](path)
    return _resident_bytes("VmHWM") - before


def reading() -> dict[str, str]:
    values, _ = synthetic(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        pd.DataFrame(values).add_prefix("x").to_csv(path, index=False)
        times = {name: seconds(partial(load, path), 5) for name, load in _LOADERS.items()}
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
            peaks = {name: fresh.apply(_peak_bytes, (name, path)) / values.nbytes for name in _LOADERS}
    rows = [
        (
            name,
            f"{times[name]:.2f} s",
            against(times["`pandas.read_csv`"] / times[name], 1),
            at_most(peak, MOST_MEMORY, "x"),
        )
        for name, peak in peaks.items()
    ]
    return {
        "reading": markdown(["load 1,000,000 x 20 from CSV", "time", "faster", "peak memory / table"], rows)
    }
