"""The recipes of the synthetic models in tests/saved/format_2. Run this file to save those that are not there yet.

It never writes over one: once a release has saved such files, every later one must open them as they are.
"""

import json

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from alarm_models import with_alarm
from firmfit.host_tools import verify
from firmfit.trainer import Model, Schema, load_dataset, train
from random_front_ends import hard_samples, random_signal_model
from random_imports import random_import
from random_models import any_bits, random_model
from support import ROOT, clinic, pressures, triage
from typical_front_ends import FEW, activity_model

FOLDER = ROOT / "tests/saved/format_2"
ANSWERS = FOLDER / "answers"

_KINDS = [1, 10]  # a number and a category, as in random_models.py
_RECORDS = 24
_CREATININE = {"unit": "mg/dL", "missing": [0], "out_of_range": "missing"}


def _trained(table, target, method, **directions):
    rules = {column: {"direction": way} for column, way in directions.items()}
    schema = Schema(columns={"creatinine": _CREATININE, **rules})
    data = load_dataset(table, target, features=["creatinine", "ward", *directions], schema=schema)
    return train(data, method=method, name="synthetic").model


def _imported_logarithm():
    table = pressures()
    X, y = table[["age"]], table.systolic
    source = make_pipeline(FunctionTransformer(np.log), Ridge()).fit(X, y)
    return Model.from_estimator(source, X, y, schema=Schema(columns={"age": {"range": [40, 95]}}))


def _imported_forest():
    table = clinic()
    X, y = table[["age", "creatinine"]], table.died
    return Model.from_estimator(RandomForestClassifier(2, max_depth=2, random_state=0).fit(X, y), X, y)


RECIPES = {
    "binary": lambda: _trained(clinic(), "died", "additive", age="rising", balance="falling"),
    "multiclass": lambda: _trained(triage(), "level", "additive"),
    "regression": lambda: _trained(pressures(), "systolic", "additive"),
    "owod": lambda: random_model("owod", _KINDS, 1),
    "trees": lambda: random_model("trees", [5, 6, 10], 1),
    "trees-classes": lambda: random_model("trees-classes", _KINDS, 1),
    "network": lambda: random_model("network", _KINDS, 1).model_copy(update={"optimize": "size"}),
    "alarm": lambda: with_alarm(random_model("curves", _KINDS, 1), 2, 3, refractory=4),
    "front-end": lambda: with_alarm(random_signal_model(1), 1, 2),
    "stride": lambda: activity_model(FEW, 20, 10, stride=4),
    "forest": _imported_forest,
    "logarithm": _imported_logarithm,
    "parabolas": lambda: random_import("parabolas-none", _KINDS, 1),
    "wide": lambda: random_import("wide-none", _KINDS, 1),
    "bends": lambda: random_import("bends-logistic", _KINDS, 1),
    "blend": lambda: random_import("blend", _KINDS, 1),
    "shares": lambda: random_import("shares-linear", _KINDS, 1),
}


def answers_to(model, given):
    """What the model makes of records, or of a signal model's samples, as plain lists."""
    answers = {"fingerprint": f"{model.fingerprint:08X}"}
    if model.front_end:
        windows = model.front_end.windows([np.array(given)])
        answers["features"] = windows.features.tolist()
        results, floats = (model.window_results(windows, integer=form) for form in (True, False))
    else:
        results, floats = model.reference(np.array(given)), model.results_of(model.decode(np.array(given)))
    answers["results"] = np.column_stack([results.score, results.label, results.flags]).tolist()
    answers["float_scores"] = np.nan_to_num(floats.score).tolist()
    if model.head.kind != "value":
        answers["labels"] = model.head.spell(results).tolist()
        answers["probabilities"] = np.nan_to_num(model.probabilities(results), nan=-1).tolist()
    if model.alarm:
        answers["alarm_states"] = model.alarm_states(results).tolist()
    return answers


def _save(name, model):
    assert verify(model, board="native").passed, "the recorded answers must be those of the C too"
    given = hard_samples(model.front_end, 0, 4) if model.front_end else any_bits(model, _RECORDS)
    answers = {"given": given.tolist(), **answers_to(model, given)}
    model.save(FOLDER / f"{name}.json")
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in answers.items()]
    (ANSWERS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    ANSWERS.mkdir(parents=True, exist_ok=True)
    for name, recipe in RECIPES.items():
        if not (FOLDER / f"{name}.json").exists():
            _save(name, recipe())
