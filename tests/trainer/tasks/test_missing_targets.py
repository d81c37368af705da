"""A model remembers what stands for a gap in its target. The tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools import verify
from firmfit.trainer import Model, Schema, evaluate, load_dataset, load_recordings, train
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


PRESSURE = (120 + 10 * X).round(1)


def _with(codes, y=PRESSURE):
    """A table whose first targets are the `codes`."""
    return pd.DataFrame({"x": X, "y": [*codes, *y[len(codes) :]]})


@pytest.fixture(scope="module")
def pressure_model():
    return Model.model_validate_json(_trained("regression", _with([]), []).model_dump_json())


@pytest.mark.parametrize(
    "codes",
    [[-999], [-1], [0], [-7], [9999] * 30, [-999.9] * 100, [65535] * 9, [888], [0, -1, -999, 999, 9999]],
    ids=lambda codes: f"{codes[-1]}x{len(codes)}",
)
def test_codes_that_first_appear_in_new_rows_are_named_and_not_scored(pressure_model, codes):
    table = _with(codes)
    found = evaluate(pressure_model, table)
    assert found.truth.tolist() == PRESSURE[len(codes) :].tolist()
    assert f'{max(codes)} is taken for "not measured"' in found.warnings[0]
    assert load_dataset(table, "y", like=pressure_model).truth.tolist() == found.truth.tolist()


def test_new_codes_in_a_few_rows_or_in_float32(pressure_model):
    assert evaluate(pressure_model, _with([-1])[:3]).truth.tolist() == PRESSURE[1:3].tolist()
    assert evaluate(pressure_model, _with([999.9] * 9).astype("float32")).unlabelled == 9
    with pytest.raises(InputError, match="holds no measured values"):
        evaluate(pressure_model, _with([-999] * ROWS))


@pytest.mark.parametrize("codes", [[-1], [9999], [0] * 8, [9999] * 30, [-999] * 100, [0] * 6 + [-1, 9999]])
def test_training_finds_codes_however_many_rows_have_them_unless_a_range_holds_them(codes):
    data = load_dataset(_with(codes), "y")
    assert data.truth.tolist() == PRESSURE[len(codes) :].tolist()
    assert f'{max(codes)}, which is taken for "not measured": {len(codes)}.' in data.notes[0]
    schema = Schema(columns={"y": {"range": (-999, 9999)}})
    assert len(load_dataset(_with(codes), "y", schema=schema)) == ROWS


def test_values_that_only_look_like_codes_are_scored(pressure_model):
    assert evaluate(pressure_model, _with([99] * 30 + [99.9, 255])).unlabelled == 0
    in_summer = _trained("regression", _with([], y=np.abs(10 * X).round()), [])
    assert evaluate(in_summer, _with([0, -1, -2, -3], y=np.abs(10 * X).round())).unlabelled == 0
    schema = Schema(columns={"y": {"range": (-1, 9999)}})
    declared = train(load_dataset(_with([]), "y", schema=schema), method="additive").model
    assert evaluate(declared, _with([-1] * 8 + [9999])).unlabelled == 0
    assert len(load_dataset(_with([], y=np.sign(X)), "y", task="regression")) == ROWS


def test_a_far_value_that_is_no_known_code_is_scored_with_a_warning(pressure_model):
    found = evaluate(pressure_model, _with([1234, 1234, 1234]))
    assert found.unlabelled == 0
    assert "are scored as real: 2.50% of them" in found.warnings[0]


def test_verify_leaves_new_codes_out_of_its_figures(pressure_model):
    found = verify(pressure_model, _with([-999] * GAPS), board="native")
    errors = pressure_model.predict(_with([])[GAPS:]) - PRESSURE[GAPS:]
    assert found.data_metrics["mae"] == pytest.approx(np.abs(errors).mean())
    assert '-999 is taken for "not measured"' in found.warnings[-1]


WINDOW, WINDOWS = 20, 30


def _recordings():
    """The target differs from sample to sample, so the survey has to thin it."""
    random = np.random.default_rng(1)
    level = np.repeat(random.uniform(60, 100, WINDOWS), WINDOW)
    y = (level + random.normal(size=len(level))).round(2)
    return pd.DataFrame({"subject": np.repeat(list("abcde"), len(y) // 5), "x": y.round(), "y": y})


@pytest.fixture(scope="module")
def signal_model():
    study = load_recordings(_recordings(), "y", window=WINDOW, group="subject")
    return train(study, method="additive", top=1).model


@pytest.mark.parametrize(
    "codes",
    [
        {25: -999},
        {25: -1, 70: -999, 71: 999, 130: 9999, 199: 0},
        dict.fromkeys(range(10, 400), 9999),
    ],
    ids=["one sample", "several codes", "most samples"],
)
def test_a_window_that_holds_a_new_code_has_no_label(signal_model, codes):
    table = _recordings()
    means = table.y.to_numpy().reshape(WINDOWS, WINDOW).mean(axis=1)
    wanted = np.delete(means, [sample // WINDOW for sample in codes])
    table.loc[list(codes), "y"] = list(codes.values())
    found = evaluate(signal_model, table)
    assert found.truth == pytest.approx(wanted)
    assert 'is taken for "not measured"' in found.warnings[0]
    again = load_recordings(table, "y", like=signal_model)
    assert again.truth == pytest.approx(wanted)
    assert any('is taken for "not measured"' in note for note in again.notes)


def test_a_manifests_new_code_leaves_its_file_out(signal_model, tmp_path):
    for name in "abc":
        _recordings()[["x"]][: 2 * WINDOW].to_csv(tmp_path / f"{name}.csv", index=False)
    manifest = pd.DataFrame({"file": ["a.csv", "b.csv", "c.csv"], "y": [70, -1, 80]})
    manifest.to_csv(tmp_path / "manifest.csv", index=False)
    assert evaluate(signal_model, tmp_path / "manifest.csv").truth.tolist() == [70, 70, 80, 80]


def test_a_signal_models_cautions_count_windows(signal_model):
    assert any(f"only {WINDOWS} windows, so" in warning for warning in signal_model.origin.warnings)
