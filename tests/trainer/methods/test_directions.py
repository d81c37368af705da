"""A direction in the schema keeps a curve from turning round. The table is synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from firmfit.trainer import Schema, load_dataset, train
from firmfit.trainer.errors import InputError

AGES = pd.DataFrame({"age": np.arange(100, 1300) / 10, "a": 0.0, "b": 0.0})


@pytest.fixture(scope="module")
def table():
    """Risk rises with age, but for a dip in the sixties and another after 85."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1500, 2)).round(1), columns=["a", "b"])
    table["age"] = random.uniform(40, 95, 1500).round(1)
    dips = 2.5 * table.age.between(60, 70) + 3 * (table.age > 85)
    return table.assign(y=(random.logistic(size=1500) < (table.age - 60) / 6 - dips + table.a) * 1)


def _trained(table, method, direction, **options):
    schema = Schema(columns={"age": {"direction": direction}})
    options = options or {"features": ["age", "a", "b"]}
    return train(
        load_dataset(table, "y", schema=schema if direction else None, **options), method=method
    ).model


def _steps(model, integer=False):
    return np.diff(model.results(AGES, integer=integer).score)


@pytest.mark.parametrize("method", ["auto", "additive", "owod-fitted", "rank"])
def test_the_score_only_goes_the_declared_way(table, method):
    rising, falling = (_trained(table, method, direction) for direction in ("Rising", "falling"))
    for integer in False, True:
        assert _steps(rising, integer).min() >= 0 >= _steps(falling, integer).max()
    assert _steps(rising).sum() > 0
    assert roc_auc_score(table.y, rising.results(table).score) > 0.7


@pytest.mark.parametrize("method", ["additive", "owod-fitted"])
def test_a_free_curve_dips_and_like_keeps_the_direction(table, method):
    assert _steps(_trained(table, method, None)).min() < 0
    again = _trained(table[:1000], method, None, like=_trained(table, method, "rising"))
    assert _steps(again, integer=True).min() >= 0


def test_what_cannot_have_a_direction_is_refused(table):
    with pytest.raises(InputError, match='cannot keep the direction of "age"'):
        _trained(table, "owod", "rising")
    with pytest.raises(ValueError, match="a category has no"):
        Schema(columns={"ward": {"kind": "category", "direction": "rising"}})
