"""Which columns are channels, their fields, and new data for a model. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer.data.schema import Schema
from firmfit.trainer.errors import InputError
from firmfit.trainer.recordings.loading import load_recordings, recordings_for
from firmfit.trainer.signals.front_end import FrontEnd
from random_front_ends import random_signal_model

ROWS = 4000
LABELS = np.arange(ROWS) // 1000 % 2


def between(low, high, seed=0):
    values = np.random.default_rng(seed).uniform(low, high, ROWS)
    values[:2] = low, high
    return values


def load(columns, **options):
    return load_recordings(pd.DataFrame(columns | {"y": LABELS}), "y", window=20, **options)


def field(values, **options):
    [channel] = load({"x": values}, **options).channels
    return channel.type, channel.low, channel.high, channel.exponent


def test_only_measurements_are_channels():
    rows = np.arange(ROWS)
    columns = {
        "": rows,
        "packet": rows % 256,
        "user": rows // 500,
        "age": 30 + rows // 500,
        "code": LABELS + 1,
    }
    columns |= {"x": between(0, 1), "pulse": np.where(rows % 50, np.nan, between(50, 90)), "remark": "fine"}
    study = load(columns)
    assert [channel.name for channel in study.channels] == ["x"]
    assert set(study.left_out) == {"", "packet", "age", "code", "pulse", "remark"}
    assert (study.columns, len(study)) == ({"group": "user"}, 200)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (between(-100, 300).round(), ("int16", -300, 500, 0)),
        (between(-32768, 32767).round(), ("int16", -32766, 32766, 0)),
        (between(100, 60000).round(), ("uint16", 1, 65533, 0)),
        (between(-4e6, 4e6).round(), ("int32", -8_000_000, 8_000_000, 0)),
        (between(-1, 1).round(2), ("int16", -200, 200, -2)),
        (between(-1, 1), ("int16", -20_000, 20_000, -4)),
        # Moves of 0.003 on a swing of 200 need 32 bits.
        (
            np.where(np.arange(ROWS) % 2000 < 700, -100, 99.99) + between(0, 0.01),
            ("int32", -2_000_000, 2_000_000, -4),
        ),
    ],
)
def test_fields(values, expected):
    assert field(values, channels="x") == expected


def test_spikes_do_not_widen_the_range():
    values = between(-100, 100).round()
    values[[10, 500, 900]] = 30_000, -700_000, 9_000
    assert field(values) == ("int16", -200, 200, 0)


def test_axes_share_a_step():
    study = load({"acc_x": between(-1, 1), "acc_y": between(-9, 9, 1), "ppg": between(-1, 1, 2)})
    assert [channel.exponent for channel in study.channels] == [-3, -3, -4]


def test_the_schema_applies():
    values = between(-1, 1)
    values[30] = -999
    schema = Schema(columns={"x": {"unit": "g", "range": (-8, 8), "resolution": 0.01, "missing": -999}})
    study = load({"x": values}, schema=schema)
    [channel] = study.channels
    assert (channel.low, channel.high, channel.exponent, channel.unit) == (-800, 800, -2, "g")
    assert study.end[:2].tolist() == [20, 51]


def test_a_channel_may_stick_if_training_windows_did():
    once, often = between(0, 9), between(0, 9, 1)
    once[:20], often[:40] = 3, 3  # of a class's 100 windows
    assert [channel.may_stick for channel in load({"a": once, "b": often}).channels] == [False, True]


@pytest.fixture(scope="module")
def model():
    """A random model, changed to take 50 Hz, windows of 20, and channels from -1 to 1 as `new_data` has them."""
    model = random_signal_model(0)
    channels = load({f"c{index}": between(-1, 1) for index in range(len(model.front_end.channels))}).channels
    changes = {"channels": channels, "rate": 50.0, "window": 20, "hop": 20}
    front_end = FrontEnd.model_construct(**dict(model.front_end) | changes)
    labels = load({"x": between(0, 1)}).task.labels
    head = model.head.model_copy(update={"labels": labels})
    return model.model_copy(update={"front_end": front_end, "head": head})


def new_data(model, scale=1, **more):
    columns = {channel.name: between(-1, 1) * scale for channel in model.front_end.channels}
    return pd.DataFrame(columns | {"y": LABELS} | more)


def test_new_data_is_read_as_the_model_takes_it(model, tmp_path):
    data = new_data(model, tag=[f"{row:05}" for row in range(ROWS)])
    data.to_csv(tmp_path / "new.csv", index=False)
    study = recordings_for(model, tmp_path / "new.csv", keep="tag")
    assert (study.task, study.labelled.any(), study.notes) == (None, False, [])
    assert study.kept["tag"][:2] == ["00019", "00039"]
    assert study.runs_of(0)[0][1][:, 0].tolist() == np.rint(data.c0 * 10_000).tolist()
    assert recordings_for(model, data, labelled=True).truth.tolist() == LABELS[::20].tolist()
    array = data.filter(like="c").to_numpy()
    assert np.array_equal(recordings_for(model, array).runs_of(0)[0][1], study.runs_of(0)[0][1])


@pytest.mark.parametrize(("scale", "note"), [(9.81, "is clipped in 100%"), (0.001, "another unit")])
def test_another_unit_is_noticed(model, scale, note):
    assert note in recordings_for(model, new_data(model, scale)).notes[0]
    with pytest.raises(InputError, match="no longer fits the old interface"):
        load_recordings(new_data(model, scale), "y", like=model)


def test_like_keeps_the_interface(model):
    study = load_recordings(new_data(model, 0.5, other=between(0, 1)), "y", like=model)
    assert (study.channels, study.rate, study.window) == (model.front_end.channels, 50, 20)
    with pytest.raises(InputError, match="old model has --window 20"):
        load_recordings(new_data(model), "y", like=model, window=40)


def test_the_front_end_gets_each_run_afresh():
    model = random_signal_model(1)
    front_end, random = model.front_end, np.random.default_rng(0)
    lengths = (3 * front_end.window + 1, 1, 2 * front_end.window)
    channels = front_end.channels
    runs = [
        np.stack([random.integers(each.low, each.high, rows) for each in channels], axis=1)
        for rows in lengths
    ]
    study = recordings_for(model, [run * [10.0**each.exponent for each in channels] for run in runs])
    alone = [front_end.windows([run]).features for run in runs]
    assert study.recording.tolist() == [0] * len(alone[0]) + [2] * len(alone[2])
    assert np.array_equal(study.windows(front_end).features, np.concatenate(alone))


def test_data_that_a_model_cannot_take(model):
    with pytest.raises(InputError, match="--rate is 100 Hz, but the model takes 50 Hz"):
        recordings_for(model, new_data(model), rate=100)
    with pytest.raises(InputError, match="is at 100 Hz, but the model takes 50 Hz"):
        recordings_for(model, new_data(model, time=np.arange(ROWS) * 10))
    with pytest.raises(InputError, match='channel "c0" is missing'):
        recordings_for(model, pd.DataFrame({"age": [61, 70]}))
    with pytest.raises(InputError, match="labels that the model does not know"):
        recordings_for(model, new_data(model, y=LABELS * 2), labelled=True)


@pytest.mark.parametrize("motion", [0.02, 5])
def test_a_magnitude_that_an_app_worked_out_is_no_channel_unless_it_is_named(motion):
    x, y, z = (gravity + between(-motion, motion, seed) for seed, gravity in enumerate([9.8, 0.5, -1]))
    columns = {"acc x": x, "acc y": y, "acc z": z, "absolute": np.sqrt(x**2 + y**2 + z**2)}
    columns["alike"] = columns["absolute"][::-1]
    columns = {name: values.round(3) for name, values in columns.items()}
    study = load(columns)
    assert [channel.name for channel in study.channels] == ["acc x", "acc y", "acc z", "alike"]
    assert "magnitude" in study.left_out["absolute"]
    assert len(load(columns, channels=list(columns)).channels) == 5
