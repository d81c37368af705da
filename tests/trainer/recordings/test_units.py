"""New data in another unit, for a model that takes one axis of three. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import Model, load_recordings, predict, train
from firmfit.trainer.data.schema import Schema
from firmfit.trainer.errors import InputError
from firmfit.trainer.recordings.loading import recordings_for
from firmfit.trainer.recordings.strengths import strength_of, stretches_of

ROWS = 512
GRAVITY = {"acc_x": 2.0, "acc_y": 9.0, "acc_z": 3.35}  # 9.81 in all
AXES = list(GRAVITY)


def phones(seed=0, subjects=4, activities=("rest", "walk"), swing=4.0, noise=0.02):
    """In m/s^2. Only acc_x tells walking from rest."""
    random, parts = np.random.default_rng(seed), []
    for subject in range(subjects):
        for activity in activities:
            columns = {axis: random.normal(mean, noise, ROWS) for axis, mean in GRAVITY.items()}
            if activity == "walk":
                columns["acc_x"] += swing * np.sin(np.arange(ROWS) / 4)
            parts.append(pd.DataFrame(columns | {"subject": subject, "trial": activity, "y": activity}))
    return pd.concat(parts, ignore_index=True)


def scaled(table, factor):
    return table.assign(**{axis: table[axis] * factor for axis in AXES})


def fit(table, **options):
    return train(load_recordings(table, "y", window=32, positive="walk", **options), method="additive", top=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its range is so wide that nothing is clipped."""
    path = tmp_path_factory.mktemp("units") / "model.json"
    schema = Schema(columns={"acc_x": {"range": (-160, 160)}})
    fit(phones(), channels="acc_x", schema=schema).model.save(path)
    return Model.load(path)


def test_the_strength_of_a_square_wave():
    quiet, loud = np.tile([2.9, 3.1], 320), np.tile([-1.0, 7.0], 320)
    stuck, blank = np.full(128, 0.1), np.full(128, np.nan)
    # The loud one is 3 +- 4, so its root mean square is 5.
    assert strength_of([stretches_of(np.concatenate([quiet, loud, stuck, blank]))]) == (0.1, 5)
    assert strength_of([stretches_of(stuck), stretches_of(np.empty(0))]) is None


@pytest.mark.parametrize(("factor", "unit"), [(1 / 9.81, "g"), (1000 / 9.81, "mg")])
def test_gravity_shows_another_unit_on_axes_that_the_model_does_not_take(model, factor, unit):
    with pytest.raises(InputError, match=rf"are in {unit}, but the model takes them in m/s\^2"):
        predict(model, scaled(phones(1, activities=["walk"]), factor))
    with pytest.raises(InputError, match=rf"are in {unit}, but the old model takes them in m/s\^2"):
        load_recordings(scaled(phones(1), factor), "y", like=model)


def test_a_mix_of_units_is_refused(model):
    table = phones(1)
    table.loc[table.subject == 2, AXES] /= 9.81
    with pytest.raises(InputError, match="Convert the recordings to one unit"):
        recordings_for(model, table)


@pytest.mark.parametrize(("factor", "word"), [(1 / 9.81, "smaller"), (9.81, "larger")])
def test_sizes_show_another_unit_without_the_other_axes(model, factor, word):
    table = scaled(phones(1), factor).drop(columns=AXES[1:])
    assert f'"acc_x" seems to be in another unit: it is far {word}' in predict(model, table).warnings[0]
    with pytest.raises(InputError, match=f"far {word} .* as if its unit changed"):
        load_recordings(table, "y", like=model)


@pytest.mark.parametrize("dropped", [[], AXES[1:]])
@pytest.mark.parametrize(
    "options",
    [{}, {"activities": ["rest"]}, {"activities": ["walk"]}, {"swing": 0.5, "noise": 0.008}, {"swing": 12}],
)
def test_honest_recordings_get_no_note(model, options, dropped):
    assert recordings_for(model, phones(1, subjects=1, **options).drop(columns=dropped)).notes == []


def test_gravity_clears_a_far_quieter_sensor(model):
    table = phones(1, activities=["rest"], noise=0.001).assign(acc_x=lambda table: table.acc_x - 2)
    assert recordings_for(model, table).notes == []


def test_rest_spans_a_sliver_of_an_inferred_range_and_gets_no_note():
    model = fit(phones(swing=40).drop(columns=AXES[1:])).model
    assert recordings_for(model, phones(1, activities=["rest"])).notes == []


def test_an_axis_that_is_no_channel_may_hold_anything(model):
    assert recordings_for(model, phones(1).assign(acc_z="off")).notes == []


@pytest.mark.parametrize(
    ("subjects", "dropped", "warning"),
    [
        (2, [], "only 2 subjects, and keeping people apart takes 3. So the folds are whole recordings"),
        (1, [], "only one subject, and keeping people apart takes 3. So the folds are blocks of time"),
        (1, ["subject"], "name their column with --group"),
    ],
)
def test_too_few_subjects_are_not_blamed_on_a_missing_option(subjects, dropped, warning):
    warnings = fit(phones(subjects=subjects).drop(columns=dropped), channels="acc_x").model.origin.warnings
    assert [each for each in warnings if warning in each or "--group" in each] == [warnings[0]]
    assert warning in warnings[0]
