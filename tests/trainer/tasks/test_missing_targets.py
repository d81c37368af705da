"""A model remembers what stands for a gap in its target. The tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import Model, Schema, evaluate, load_dataset, train
from firmfit.trainer.errors import InputError
from firmfit.trainer.tables import as_table
from firmfit.trainer.tasks.registry import task_of_head

ROWS, GAPS = 120, 12
X = np.random.default_rng(0).normal(size=ROWS).round(2)
TARGETS = {
    "binary": (X > 0).astype(int) + 1,
    "multiclass": np.digitize(X, [-0.5, 0.5]) + 1,
    "regression": (5 + X).round(2),
}


def _table(task, code):
    return pd.DataFrame({"x": X, "y": [code] * GAPS + TARGETS[task][GAPS:].tolist()})


def _trained(task, table, missing):
    schema, positive = Schema(columns={"y": {"missing": missing}}), 2 if task == "binary" else None
    data = load_dataset(table, "y", task=task, positive=positive, schema=schema)
    return train(data, method="additive").model


@pytest.fixture(scope="module", params=TARGETS)
def trained(request):
    model = _trained(request.param, _table(request.param, 0), [0, "unknown"])
    return request.param, Model.model_validate_json(model.model_dump_json())


@pytest.mark.parametrize("code", [0, "unknown"])
def test_declared_codes_are_gaps_wherever_the_model_reads_its_target(trained, code):
    task, model = trained
    table = _table(task, code)
    found = evaluate(model, table)
    assert (found.overall.rows, found.unlabelled) == (ROWS - GAPS, GAPS)
    assert found.overall.metrics == evaluate(model, table[GAPS:]).overall.metrics
    again = load_dataset(table, "y", like=model)
    assert len(again) == ROWS - GAPS
    assert again.task.read(as_table(table), "y")[0].sum() == ROWS - GAPS
    # This is how verify reads it.
    assert task_of_head(model.head).read(as_table(table), "y")[0].sum() == ROWS - GAPS


def test_codes_change_neither_the_fingerprint_nor_the_meaning(trained):
    task, model = trained
    plain = _trained(task, _table(task, None), [])
    assert (plain.head.missing, model.head.missing) == ((), ("0", "unknown"))
    assert (plain.fingerprint, plain.head.meaning) == (model.fingerprint, model.head.meaning)


def test_other_words_are_still_refused_and_never_with_drop(trained):
    task, model = trained
    with pytest.raises(InputError, match='"pending"') as error:
        evaluate(model, _table(task, "pending"))
    assert "--drop" not in str(error.value)


def test_a_code_that_the_user_names_as_a_label_is_one():
    model = _trained("binary", _table("binary", 0), [0])
    respelt = pd.DataFrame({"x": X, "y": (X > 0).astype(int)})
    assert evaluate(model, respelt, positive=1, negative=0).overall.rows == ROWS


def test_a_code_that_training_found_by_itself_is_remembered():
    table = pd.DataFrame({"x": X, "y": [0] * GAPS + (120 + 10 * X[GAPS:]).round(1).tolist()})
    assert evaluate(_trained("regression", table, []), table).unlabelled == GAPS


def test_a_target_of_two_numbers_is_not_to_be_dropped():
    table = _table("regression", "120/80")
    with pytest.raises(InputError, match="Split the column in two, and name one with --target"):
        load_dataset(table, "y", task="regression")
