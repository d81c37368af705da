"""Which task a target column gives, and what is refused. All tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import Schema, load_dataset, train
from firmfit.trainer.errors import InputError
from support import pressures, triage

ROWS = 420


def _table(*cells, last=()):
    y = [cells[row % len(cells)] for row in range(ROWS - len(last))]
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=ROWS).round(2), "y": [*y, *last]})


def _schema(column="y", **rules):
    return Schema(columns={column: rules})


@pytest.mark.parametrize(
    ("cells", "options", "task"),
    [
        ((0, 1), {}, "binary"),
        (("a", "b", "c"), {"positive": "a"}, "binary"),
        (("a", "b", "c"), {}, "multiclass"),
        (("1", "2", "3a", "4"), {}, "multiclass"),
        ((1, 2, 2.5), {}, "regression"),
        (("1,5", "2,5", "3"), {}, "regression"),
        (range(21), {}, "regression"),
        (range(21), {"task": "multiclass"}, "multiclass"),
        ((1, 2, 3), {"task": "regression"}, "regression"),
        ((1, 2, 3), {"schema": _schema(kind="category")}, "multiclass"),
        ((0, 1, 9), {"schema": _schema(missing=[9])}, "binary"),
    ],
)
def test_the_target_decides_the_task(cells, options, task):
    assert load_dataset(_table(*cells), "y", **options).task.name == task


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (_table(1.0, 2.0, 3.0), {}, r'"3" \(140\).*--task multiclass.*--task regression.*--positive'),
        (_table(*range(20)), {}, "classes or amounts"),
        (_table(1, 2, 3, last=[4]), {"task": "multiclass"}, r'Too few rows.*row 420: "4" \(1\)'),
        (_table(5.5), {"task": "regression"}, "the same in every row"),
        (_table(5.5), {}, "the same in every row"),
        (_table(*range(60), last=["1O"]), {}, r'row 420, column "y": "1O" is not a number'),
        (_table(1, 2, 3, last=["two"]), {}, r'row 420, column "y": "two" is not a number'),
        (_table(1.5, 2, 3, last=[np.inf]), {}, "row 420.*inf cannot be a target"),
        (_table(*(f"c{index}" for index in range(65))), {}, "65 different labels.*64"),
        (_table("a", "b", "c"), {"task": "multiclass", "positive": "a"}, "--positive is for two classes"),
        (_table(*range(100, 160), last=[1350]), {}, "row 420.*1350 is so far from the others"),
        (_table(*range(100, 160)), {"schema": _schema(range=(0, 158))}, "row 60.*159 is outside"),
        (_table(1.5, 2, 3), {"balance": True}, "--balance is for classes"),
        (_table(1.5, 2, 3), {"schema": _schema(resolution=1e-9)}, "too fine"),
        (_table(1.5, 2, 3), {"task": "ranking"}, "--task is binary or"),
    ],
)
def test_a_target_that_cannot_be_learnt_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(table, "y", **options)


def test_a_rare_label_is_found_by_its_row_and_never_named():
    with pytest.raises(InputError, match="row 420: 1 too rare to be named") as refusal:
        load_dataset(_table("a", "b", "c", last=["moved to Quagga Street"]), "y")
    assert "Quagga" not in str(refusal.value)


def test_case_and_spaces_make_no_new_class_and_blanks_are_left_out():
    data = load_dataset(_table("low", "mid", "high", last=["LOW", " mid ", "", "n/a"]), "y")
    assert (data.task.classes.names, len(data)) == (("high", "low", "mid"), ROWS - 2)


@pytest.mark.parametrize(
    ("offset", "spread", "exponent"),
    [(19, 13, -2), (0, 0.001, -6), (0, 50_000, 0), (1e6, 1, -1), (0, 1e10, 3)],
)
def test_the_step_is_a_thousandth_of_the_spread_as_far_as_32_bits_allow(offset, spread, exponent):
    table = _table(*(offset + spread * np.linspace(-1, 1, ROWS)))
    assert load_dataset(table, "y").task.quantity.exponent == exponent


@pytest.mark.parametrize(
    ("offset", "spread", "step"), [(1e9, 1, "100"), (-1e7, 1, "1"), (100, 1e-6, "1e-05")]
)
def test_an_offset_that_would_round_the_differences_away_is_refused(offset, spread, step):
    table = _table(*(offset + spread * np.linspace(-1, 1, ROWS)))
    with pytest.raises(InputError, match=f'"y" lie too close .* steps of {step}, .* Subtract their offset'):
        load_dataset(table, "y")


def test_like_keeps_the_classes_and_refuses_others():
    old = train(load_dataset(triage(), "level"), method="additive", top=2).model
    new = triage(seed=1)
    shouted = load_dataset(new.assign(level=new.level.str.upper()), "level", like=old).task.classes
    assert (shouted.names, shouted.meaning) == (("home", "observe", "urgent"), old.head.meaning)
    for table, options, message in [
        (new.query("level != 'urgent'"), {}, 'lacks the old model\'s "urgent"'),
        (new.replace("home", "away"), {}, 'does not know.*"away"'),
        (new, {"task": "regression"}, "is multiclass, not regression"),
    ]:
        with pytest.raises(InputError, match=message):
            load_dataset(table, "level", like=old, **options)


def test_like_keeps_the_unit_and_the_step():
    schema = _schema("systolic", unit="mmHg", resolution=1)
    old = train(load_dataset(pressures(), "systolic", schema=schema), method="additive", top=2).model
    kept = load_dataset(pressures(seed=1), "systolic", like=old).task.quantity
    assert (kept.unit, kept.step, kept.meaning) == ("mmHg", 1, old.head.meaning)
    with pytest.raises(InputError, match='its unit is "kPa"'):
        load_dataset(pressures(), "systolic", like=old, schema=_schema("systolic", unit="kPa"))
