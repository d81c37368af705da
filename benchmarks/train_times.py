"""How long the `train` command takes with its defaults, on synthetic tables."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from .host import timed_once
from .tables import markdown

_ROWS, _COLUMNS = 2000, 30
_MOST_SECONDS = 30


def _targets() -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """Correlated measurements. Half of them matter to each of five scores, and two of those only together."""
    random = np.random.default_rng(0)
    z = random.standard_normal((_ROWS, _COLUMNS)) + 0.7 * random.standard_normal((_ROWS, 1))
    terms = np.column_stack([z[:, : _COLUMNS // 2], z[:, 0] * z[:, 1], np.abs(z[:, 2])])
    scores = terms @ random.normal(0, 0.6, (terms.shape[1], 5)) + random.gumbel(size=(_ROWS, 5))
    targets = {
        "two classes": pd.Series(scores[:, 0] > scores[:, 1]),
        "five classes": pd.Series(scores.argmax(axis=1)).map("class {}".format),
        "regression": pd.Series(scores[:, 0].round(2)),
    }
    return pd.DataFrame((50 + 10 * z).round(2)).add_prefix("x"), targets


def train_times() -> str:
    (table, targets), rows = _targets(), []
    with tempfile.TemporaryDirectory() as folder:
        for name, target in targets.items():
            table.assign(y=target).to_csv(Path(folder, "table.csv"), index=False)
            taken = timed_once("train table.csv --target y -o model.json", Path(folder))
            verdict = "" if taken <= _MOST_SECONDS else f" (**above {_MOST_SECONDS} s**)"
            rows.append((name, f"{taken:.1f} s{verdict}"))
    return markdown([f"`firmfit train`, {_ROWS:,} x {_COLUMNS}", "time"], rows)
