"""How long each command takes with its defaults: for each task and for raw samples, on small and large inputs."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

from firmfit.codegen import generate
from firmfit.host_tools.cli.demo_signals import wrist_recordings
from firmfit.trainer import Model, evaluate, predict, read_table

from .host import seconds, timed_once
from .tables import markdown

_STREAMED = 2_000  # rows or samples
_ROWS_PER_PATIENT, _ROWS_PER_EVENT = 2_000, 20  # of the ward
_SECONDS_PER_SUBJECT = 4  # of each activity, for each subject that the study has


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[int], pd.DataFrame]
    sizes: tuple[int, int]
    file: str
    commands: dict[str, str]  # in the order in which they run. DATA stands for the file.


def _clinic(task: str, rows: int) -> pd.DataFrame:
    """Synthetic: 20 skewed measurements with gaps, 4 text columns, and about four visits per patient."""
    random = np.random.default_rng(1)
    z = random.standard_normal((rows, 20)) + 0.5 * random.standard_normal((rows, 1))
    codes = random.integers(0, [2, 3, 5, 12], (rows, 4))
    terms = np.column_stack([z[:, :8], z[:, 8] * z[:, 9], z[:, 10] > 1, codes == 1])
    scores = terms @ random.normal(0, 0.8, (terms.shape[1], 4)) + random.gumbel(size=(rows, 4))
    tests = pd.DataFrame((20 * np.exp(0.4 * z)).round(1)).add_prefix("test_")
    wards = pd.DataFrame(codes).add_prefix("ward_").map("unit {}".format).astype("category")
    targets = {
        "binary": (scores[:, 0] > scores[:, 1]).astype(int),
        "multiclass": np.array(["a", "b", "c", "d"])[scores.argmax(axis=1)],
        "regression": (100 + 5 * scores[:, 0]).round(1),
    }
    table = tests.mask(random.random(z.shape) < 0.02).join(wards)
    return table.assign(patient_id=np.sort(random.integers(0, rows // 4, rows)), y=targets[task])


def _ward(rows: int) -> pd.DataFrame:
    """Synthetic: 8 vital signs every 10 s, of which four move while the patient is ill."""
    random = np.random.default_rng(1)
    is_ill = np.repeat(random.random(rows // _ROWS_PER_EVENT) < 0.03, _ROWS_PER_EVENT)
    z = random.standard_normal((rows, 8)) + np.outer(is_ill, [1.2, -1, 0.8, 0.5, 0, 0, 0, 0])
    patient, place = np.divmod(np.arange(rows), _ROWS_PER_PATIENT)
    signs = pd.DataFrame((80 + 10 * z).round(1)).add_prefix("sign_")
    return signs.assign(patient_id=patient, time_s=10 * place, y=is_ill.astype(int))


def _wrist(subjects: int) -> pd.DataFrame:
    return pd.DataFrame(wrist_recordings(subjects, _SECONDS_PER_SUBJECT * subjects, seed=1))


_SCORING = {
    "evaluate": "evaluate model.json DATA --report report.html",
    "predict": "predict model.json DATA -o predictions.csv",
}
_ON_THE_DEVICE = {
    "generate": "generate model.json -o out",
    "build": "build model.json -o out",
    "verify": "verify model.json DATA",
    "profile": "profile model.json DATA",
    "stream": "stream model.json some.csv --rate 1000000",
}
_OF_TABLES = {
    "train": "train DATA --target y -o model.json",
    "compare": "compare DATA --target y",
    "import": "import booster.txt DATA --target y -o imported.json",
    **_SCORING,
    **_ON_THE_DEVICE,
}
_OF_TWO_CLASSES = {
    "schema": "schema DATA",
    "rank": "rank DATA --target y",
    **_OF_TABLES,
    "tune": "tune model.json DATA --min-recall 0.9 -o tuned.json",
}
_OF_THE_WARD = {
    "train": "train DATA --target y --time time_s --max-false-alarms 0.1 --refractory 5min -o model.json",
    **_SCORING,
    "tune": "tune model.json DATA --max-false-alarms 0.5 -o tuned.json",
}
_WINDOWS = "DATA --target activity --rate 50 --window 2s --hop 1s"
_OF_SAMPLES = {
    "train": f"train {_WINDOWS} -o plain.json",
    "compare": f"compare {_WINDOWS}",
    "tune": "tune plain.json DATA --alarm-on tremor --max-false-alarms 100 -o model.json",
    **_SCORING,
    **_ON_THE_DEVICE,
}
_SMALL_ONLY = ("compare",)  # on a large input it takes over a minute, and the part `host` times that
CASES = [
    Case("two classes", partial(_clinic, "binary"), (200, 20_000), "data.csv", _OF_TWO_CLASSES),
    Case("four classes", partial(_clinic, "multiclass"), (200, 20_000), "data.csv", _OF_TABLES),
    Case("a value", partial(_clinic, "regression"), (200, 20_000), "data.csv", _OF_TABLES),
    Case("table with alarm", _ward, (10_000, 1_000_000), "data.parquet", _OF_THE_WARD),
    Case("raw samples", _wrist, (7, 100), "data.parquet", _OF_SAMPLES),
]


def write_files(case: Case, table: pd.DataFrame, folder: Path) -> None:
    if case.file.endswith(".csv"):
        table.to_csv(folder / case.file, index=False)
    else:
        table.to_parquet(folder / case.file)
    table[:_STREAMED].to_csv(folder / "some.csv", index=False)
    if "import" in case.commands:
        kind = lightgbm.LGBMRegressor if table.y.dtype.kind == "f" else lightgbm.LGBMClassifier
        fitted = kind(verbose=-1).fit(table.drop(columns=["patient_id", "y"]), table.y)
        fitted.booster_.save_model(folder / "booster.txt")


def _functions(case: Case, table: pd.DataFrame, folder: Path) -> dict[str, float]:
    """Those that a program calls again and again, so without Python's start."""
    model = Model.load(folder / "model.json")
    work = {
        "read_table": partial(read_table, folder / case.file),
        "Model.load": partial(Model.load, folder / "model.json"),
        "Model.predict": partial(model.predict, table),
        "predict": partial(predict, model, table),
        "evaluate": partial(evaluate, model, table),
        "generate": partial(generate, model, folder / "out"),
    }
    return {f"`{name}()`": seconds(call, 2) for name, call in work.items()}


def _times(case: Case, size: int) -> dict[str, float]:
    table, times = case.make(size), {}
    with tempfile.TemporaryDirectory() as temporary:
        write_files(case, table, folder := Path(temporary))
        for name, line in case.commands.items():
            if size == case.sizes[0] or name not in _SMALL_ONLY:
                times[f"`{name}`"] = timed_once(line.replace("DATA", case.file), folder)
        return times | _functions(case, table, folder)


def _cell(name: str, by_size: list[dict[str, float]]) -> str:
    digits = 3 if name.endswith("()`") else 1
    return " / ".join(f"{times[name]:.{digits}f}" for times in by_size if name in times)


def commands() -> dict[str, str]:
    found = [[_times(case, size) for size in case.sizes] for case in CASES]
    rows = [[name, *(_cell(name, by_size) for by_size in found)] for name in found[0][0]]
    return {"commands": markdown(["seconds, small / large", *(case.name for case in CASES)], rows)}
