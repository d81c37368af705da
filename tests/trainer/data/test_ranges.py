"""Inferred ranges flag a dead sensor and a wrong unit, and admit the sickest patient. All tables are synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from firmfit.trainer import Flag, Label, Model, Schema, evaluate, load_dataset, predict, train
from firmfit.trainer.data.suggestions import likely_codes, suggest_schema
from firmfit.trainer.errors import InputError
from support import clinic, firmfit


def _pressures(rows=300, junk=()):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"systolic": random.normal(130, 17, rows).round(), "age": random.integers(40, 70, rows)}
    )
    table["ill"] = (random.logistic(size=rows) < (table.systolic - 130) / 10) * 1
    table.loc[: len(junk) - 1, "systolic"] = junk
    return table


def _model(table, method="additive", **options):
    return train(load_dataset(table, "ill", features=["systolic", "age"], **options), method=method).model


def _flags(model, values):
    return list(model.results(pd.DataFrame({"systolic": values, "age": 55}), integer=True).flags)


@pytest.mark.parametrize(
    ("rows", "junk"),
    [
        (300, []),
        (300, [-120, 0, 12, 14]),
        (300, [1400, 16_020]),
        (40_000, [-150, -100, 1, 7, *[12] * 70, *range(10, 25), 309, 401, *range(700, 2000, 60), 14_020]),
    ],
)
def test_impossible_values_do_not_widen_the_range(rows, junk):
    model = _model(_pressures(rows, junk), "rank")
    assert _flags(model, [0, 14, -120, 900]) == [Flag.OUT_OF_RANGE] * 4
    assert _flags(model, [55, 120, 250]) == [0] * 3


def test_impossible_values_are_not_fitted():
    table = _pressures(300, [-120, 0, 14, 1400])
    fitted = load_dataset(table, "ill").clean().features[0].values
    assert list(fitted) == [table.systolic[4:].median()] * 4 + list(table.systolic[4:])


@pytest.mark.parametrize(("code", "count"), [(0, 6), (0, 120), (-999, 60), (-1, 30)])
def test_a_repeated_zero_or_negative_code_is_not_measured(code, count):
    model, with_gaps = (_model(_pressures(300, [junk] * count), "rank") for junk in (code, np.nan))
    assert _flags(model, [code, 14]) == [Flag.MISSING, Flag.OUT_OF_RANGE]
    assert model.scorer == with_gaps.scorer


def test_a_declared_range_makes_zero_a_value():
    schema = Schema(columns={"systolic": {"range": [0, 300]}})
    assert _flags(_model(_pressures(300, [0] * 30), schema=schema), [0]) == [0]


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.poisson(3, 2000),
        lambda random: random.normal(2, 1, 2000),
        lambda random: random.exponential(5, 2000),
        lambda random: random.lognormal(3, 1.2, 2000),
        lambda random: random.lognormal(3, 1, 2000) * (random.random(2000) < 0.6),
        lambda random: random.choice([0, 25, 50, 100], 2000),
        lambda random: 100 - random.exponential(2.5, 2000),
    ],
    ids=["count", "signed", "near zero", "long tail", "often none", "dose", "saturation"],
)
def test_real_zeros_and_tails_are_admitted(draw):
    values = draw(np.random.default_rng(0)).round(2)
    table = pd.DataFrame({"x": values, "y": np.arange(2000) % 2})
    (feature,) = load_dataset(table[:500], "y").clean().features
    assert (feature.impossible, feature.inferred_codes) == (0, ())
    assert np.mean(feature.input.screen(values[500:].astype(float))[1] != 0) < 0.004


def test_an_export_does_not_reach_down_to_zero_and_says_what_looks_impossible():
    def export(table):
        X = table[["systolic", "age"]]
        return Model.from_estimator(LogisticRegression().fit(X, table.ill), X)

    assert _flags(export(_pressures()), [0, 14, 55]) == [Flag.OUT_OF_RANGE] * 2 + [0]
    with pytest.warns(UserWarning, match='look impossible.*"systolic"'):
        export(_pressures(300, [0, -120]))


@pytest.mark.parametrize("factor", [1 / 7.5, 1 / 18, 7.5])
def test_another_unit_is_flagged_and_said(factor):
    model, other = _model(_pressures()), _pressures().eval(f"systolic = systolic * {factor}")
    assert (model.results(other).flags == Flag.OUT_OF_RANGE).all()
    for found in predict(model, other), evaluate(model, other):
        assert found.warnings[0].startswith('"systolic" has moved')
    with pytest.raises(InputError, match="systolic"):
        load_dataset(other, "ill", like=model)


def test_every_command_says_that_a_column_has_moved_within_its_range(folder):
    clinic(seed=1).to_csv("same.csv", index=False)
    clinic(seed=1).eval("sodium = sodium + 12").to_csv("moved.csv", index=False)
    for command in (
        "predict heart.json {}",
        "evaluate heart.json {}",
        "verify heart.json {} --board native",
        "train {} --target died --like heart.json --method rank -o new.json",
    ):
        same, moved = (firmfit(command.format(name)) for name in ("same.csv", "moved.csv"))
        assert "has moved" not in same.stdout + same.stderr
        assert '"sodium" has moved: its median is 149 here' in moved.stdout + moved.stderr
    assert set(firmfit("predict heart.json moved.csv").csv["flags"]) == {0, Flag.MISSING}


@pytest.mark.parametrize(("shift", "has_moved"), [(20, False), (25, True)])
def test_a_column_has_moved_once_its_middle_half_has_left_that_of_training(shift, has_moved):
    """With a deviation of 17, the middle half is 23 wide. The median stays within the middle 90% up to 28."""
    table = _pressures(2000)
    warnings = predict(_model(table, "rank"), table.assign(systolic=table.systolic + shift)).warnings
    assert any("has moved" in warning for warning in warnings) == has_moved


def test_one_patient_or_a_few_rows_have_not_moved(models):
    assert predict(models["additive"], clinic(40).assign(age=85, sodium=141)).warnings == []
    assert predict(models["additive"], clinic(3).assign(sodium=150)).warnings == []


@pytest.mark.parametrize(
    ("amounts", "codes"),
    [
        ([1, 2], [7, 9]),
        ([1, 2, 3, 4, 5], [7, 9]),
        (range(1, 7), [77, 99]),
        (range(18, 80), [99]),
        (range(60, 300), [777, 999]),
        (range(1, 30), [-9, -7, 98]),
        (np.arange(15, 45, 0.5), [99.9]),
        (range(1, 10), []),
        (range(88, 100), []),
        (range(-9, 9), []),
    ],
)
def test_codes_for_no_answer(amounts, codes):
    assert likely_codes(np.array([*np.repeat(amounts, 5), *codes], dtype=float)) == codes


def test_suggested_lines_are_a_schema_that_settles_them(tmp_path):
    table = clinic().assign(drinks=lambda table: 1 + table.index % 6)
    table.loc[:9, "sodium"], table.loc[10, "balance"], table.loc[11:13, "drinks"] = 0, 715_897, [77, 99, 99]
    data = load_dataset(table, "died")
    text = "\n".join(suggest_schema(data, data.clean()))
    assert 'values of 77 or 99 are likely codes for "no answer"' in text
    (tmp_path / "s.toml").write_text(text)
    schema = Schema.load(tmp_path / "s.toml")
    assert (schema.columns["sodium"].missing, schema.columns["drinks"].missing) == ((0,), (77, 99))
    assert schema.columns["balance"].range[1] < 500
    fixed = load_dataset(table, "died", schema=schema)
    assert suggest_schema(fixed, fixed.clean()) == []


def test_a_varied_column_in_a_much_smaller_unit_is_flagged_throughout():
    glucose = np.random.default_rng(0).normal(126, 29, 200).round()
    table = _pressures(200).assign(systolic=glucose)
    assert _flags(_model(table), [*(glucose / 18), 30, 320]) == [Flag.OUT_OF_RANGE] * 200 + [0, 0]


def test_zero_is_not_measured_among_rounded_pressures():
    table = _pressures(300, [0] * 30)
    assert _flags(_model(table.round(-1).assign(ill=table.ill)), [0, 14]) == [Flag.MISSING, Flag.OUT_OF_RANGE]


def test_zero_is_no_pressure_even_if_it_predicts_the_label():
    table = _pressures(300, [0] * 60)
    table.loc[:59, "ill"] = 0
    assert _flags(_model(table), [0]) == [Flag.MISSING]


def test_the_zero_of_a_dose_that_predicts_the_label_is_an_amount():
    random = np.random.default_rng(0)
    dose = random.integers(5, 26, 400) * 100 * (random.random(400) < 0.6)
    table = pd.DataFrame({"dose": dose, "ill": (random.random(400) < np.where(dose, 0.8, 0.1)) * 1})
    model = train(load_dataset(table, "ill"), method="additive").model
    results = model.results(pd.DataFrame({"dose": [0, 1500]}), integer=True)
    assert (list(results.flags), list(results.label)) == ([0, 0], [Label.NEGATIVE, Label.POSITIVE])


def test_retraining_fits_zeros_that_the_old_range_holds():
    table = _pressures(300, [0] * 30)
    schema = Schema(columns={"systolic": {"range": [0, 300]}})
    saved = _model(table, schema=schema).model_dump_json()
    as_if_inferred = saved.replace('"declared_range":true', '"declared_range":false')
    assert as_if_inferred != saved
    features = load_dataset(table, "ill", like=Model.model_validate_json(as_if_inferred)).clean().features
    assert [np.sum(each.values == 0) for each in features if each.input.name == "systolic"] == [30]


def test_outliers_who_are_all_ill_are_flagged_and_called_ill():
    random = np.random.default_rng(0)
    table = _pressures(400).assign(systolic=random.choice([14, 15], 400), ill=(random.random(400) < 0.1) * 1)
    table.loc[:11, ["systolic", "ill"]] = 3, 1  # as on the Glasgow Coma Scale
    results = _model(table).results(pd.DataFrame({"systolic": [3, 15], "age": 55}), integer=True)
    assert list(results.flags) == [Flag.OUT_OF_RANGE, 0]
    assert results.label[0] == Label.POSITIVE
    assert results.score[0] > results.score[1]


def test_another_unit_in_some_rows_is_said():
    mixed = _pressures()
    mixed.loc[:89, "systolic"] *= 7.5
    assert '"systolic" (30%)' in predict(_model(_pressures()), mixed).warnings[-1]
