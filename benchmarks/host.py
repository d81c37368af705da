"""Training, prediction and start-up time on this computer, on synthetic tables."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.trainer import AdditiveClassifier, FittedOWODClassifier, Model, RankLinearClassifier
from firmfit.trainer.support.arrays import Bools, Floats

from .tables import against, markdown

Labelled = tuple[Floats, Bools]

MOST_MEMORY = 3  # times the table
_MOST_GROWTH = 12  # in time, for ten times the rows or the features
_LOGISTIC, _BOOSTING = "scaler and logistic regression", "histogram gradient boosting"
_FIRMFIT = Path(sysconfig.get_path("scripts"), "firmfit")
_MOST_SECONDS_TO_COMPARE = {100: 13, 1_000_000: 41}  # by rows
_OURS = {"rank": RankLinearClassifier, "additive": AdditiveClassifier, "owod-fitted": FittedOWODClassifier}


def synthetic(rows: int, columns: int = 20) -> Labelled:
    """Correlated measurements with two decimals. Half of them matter, some along a curve."""
    random = np.random.default_rng(0)
    z = random.standard_normal((rows, columns)) + 0.7 * random.standard_normal((rows, 1))
    logit = z[:, : columns // 2] @ random.normal(0, 0.6, columns // 2) + 0.5 * z[:, 0] ** 2 - np.abs(z[:, 1])
    return (50 + 10 * z).round(2), random.logistic(size=rows) < logit


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def at_most(figure: float, most: int, unit: str) -> str:
    """A figure, and whether it exceeds its limit."""
    verdict = "" if figure <= most else f" (**above {most}{unit}**)"
    return f"{figure:.1f}{unit}{verdict}"


def _fit(kind: Any, table: Labelled, repeats: int = 3) -> float:
    return seconds(lambda: kind().fit(*table), repeats)


def _logistic() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression())


def _row(job: str, own: float, peer: str, theirs: float, target: float) -> tuple[str, ...]:
    return job, f"{own:.2f} s", peer, f"{theirs:.2f} s", against(theirs / own, target)


def _command(*words: object) -> float:
    return seconds(partial(subprocess.run, [str(word) for word in words], check=True, capture_output=True), 7)


def timed_once(line: str, folder: Path) -> float:
    """A firmfit command, with a cache of builds that belongs to the `folder`."""
    words, environment = [str(_FIRMFIT), *line.split()], os.environ | {"FIRMFIT_CACHE": str(folder / "cache")}
    return seconds(
        partial(subprocess.run, words, cwd=folder, env=environment, capture_output=True, check=True), 1
    )


def _compare_times() -> str:
    found = []
    for rows, most in _MOST_SECONDS_TO_COMPARE.items():
        values, labels = synthetic(rows)
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame(values).add_prefix("x").assign(y=labels).to_csv(
                Path(folder, "table.csv"), index=False
            )
            taken = timed_once("compare table.csv --target y", Path(folder))
        found.append((f"{rows:,} x 20", at_most(taken, most, " s")))
    return markdown(["`firmfit compare`", "time"], found)


def host() -> dict[str, str]:
    large = synthetic(1_000_000)
    fits = {name: _fit(kind, large) for name, kind in _OURS.items()}
    model = Model.from_estimator(RankLinearClassifier().fit(*large), large[0])
    rows = [*_fitting_rows(large, fits), *_prediction_rows(large, model)]
    return {
        "host": markdown(["job", "firmfit", "peer", "its time", "faster"], rows),
        "growth": _growth(large, fits),
        "compare": _compare_times(),
        "start": _start_times(model),
    }


def _fitting_rows(large: Labelled, fits: dict[str, float]) -> list[tuple[str, ...]]:
    """`fits` has our methods' seconds on the `large` table."""
    small, boosting = synthetic(1000), _fit(HistGradientBoostingClassifier, large)
    ebm = _fit(partial(ExplainableBoostingClassifier, interactions=0), small, 2)
    return [
        _row("fit `rank`, 1,000,000 x 20", fits["rank"], _LOGISTIC, _fit(_logistic, large), 2),
        _row("fit `additive` on it", fits["additive"], _BOOSTING, boosting, 2),
        _row("fit `owod-fitted` on it", fits["owod-fitted"], _BOOSTING, boosting, 2),
        _row("fit `additive`, 1,000 x 20", _fit(AdditiveClassifier, small), "EBM, main effects", ebm, 20),
    ]


def _prediction_rows(large: Labelled, model: Model) -> list[tuple[str, ...]]:
    values, _ = large
    peer = seconds(partial(_logistic().fit(*large).predict, values))
    in_floats = seconds(partial(model.results, values))
    in_integers = seconds(partial(model.results, values, integer=True))
    return [
        _row("predict 1,000,000 x 20, float", in_floats, _LOGISTIC, peer, 1),
        _row("predict 1,000,000 x 20, integer", in_integers, _LOGISTIC, peer, 1.5),
    ]


def _growth(large: Labelled, fits: dict[str, float]) -> str:
    rows = []
    for name, kind in _OURS.items():
        base, wide = _fit(kind, synthetic(100_000), 2), _fit(kind, synthetic(100_000, 200), 1)
        tracemalloc.start()
        kind().fit(*large)
        peak = tracemalloc.get_traced_memory()[1] / large[0].nbytes
        tracemalloc.stop()
        rows.append(
            (
                f"`{name}`",
                at_most(fits[name] / base, _MOST_GROWTH, "x"),
                at_most(wide / base, _MOST_GROWTH, "x"),
                at_most(peak, MOST_MEMORY, "x"),
            )
        )
    head = ["fit, from 100,000 x 20", "time for 10x the rows", "for 10x the features", "peak memory / table"]
    return markdown(head, rows)


def _start_times(model: Model) -> str:
    numpy = _command(sys.executable, "-c", "import numpy")
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.json"))
        starts = {
            "--help": (_command(_FIRMFIT, "--help"), 2),
            "generate": (_command(_FIRMFIT, "generate", path, "-o", folder), 8),
        }
    rows = [
        (f"`firmfit {name}`", f"{own:.2f} s", at_most(own / numpy, most, "x"), f"{most}x")
        for name, (own, most) in starts.items()
    ]
    return markdown(["command", "time", f"against `import numpy` ({numpy:.2f} s)", "at most"], rows)
