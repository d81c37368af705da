"""Time columns as loggers and phones write them. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer.errors import InputError
from firmfit.trainer.recordings.loading import load_recordings

ROWS = 2000
SECONDS = np.arange(ROWS) / 50
SPREADSHEET_DAYS = 45_376.25 + SECONDS / 86_400  # from 06:00 on 25 March 2024


def load(name, times, **options):
    rows = len(times)
    data = {
        name: times,
        "x": np.random.default_rng(0).integers(-99, 99, rows),
        "y": np.arange(rows) > rows / 2,
    }
    return load_recordings(pd.DataFrame(data), "y", **{"window": 50} | options)


def jitter(size):
    return np.random.default_rng(1).uniform(-size, size, ROWS)


CLOCKS = {
    "exact": SECONDS,
    "jitter": SECONDS + jitter(0.008),
    "wandering": np.cumsum(0.02 + jitter(0.006)),
    "whole seconds": np.floor(SECONDS + 0.7),
    "64 Hz ticks": np.floor(SECONDS * 64) / 64,
    "packets": np.floor(SECONDS * 5 + 1e-9) / 5,
    "bursts": np.arange(ROWS) // 20 * 0.4 + np.arange(ROWS) % 20 * 1e-4,
    "hiccups": np.maximum.accumulate(SECONDS + 0.07 * (np.arange(ROWS) % 300 == 150)),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_jitter_is_accepted_and_a_jump_is_found(clock):
    times = CLOCKS[clock]
    study = load("time_s", times)
    assert (study.rate, len(study.runs_of(0))) == (50, 1)
    jump = 1015 if clock == "whole seconds" else 1020  # a row at which the clock ticks
    study = load("time_s", times + 10 * (np.arange(ROWS) >= jump))
    (_, before), (first, _) = study.runs_of(0)
    assert (study.rate, len(before)) == (50, jump)
    assert first == pytest.approx(jump + 10 * 50, abs=1)


def test_single_lost_samples_count_in_the_ends():
    study = load("time_s", np.delete(SECONDS + jitter(0.002), [70, 1500])[:1550])
    assert [first for first, _ in study.runs_of(0)] == [0, 71, 1501]
    assert study.end[:3].tolist() == [50, 121, 171]


@pytest.mark.parametrize(
    ("name", "times", "options"),
    [
        ("t", SECONDS, {"time": "t"}),
        ("Time (ms)", SECONDS * 1000, {}),
        ("time (\N{MICRO SIGN}s)", SECONDS * 1e6, {}),
        ("timestamp", np.arange(ROWS) * 20, {"rate": 50}),
        ("timestamp", 1_700_000_000 * 10**9 + np.arange(ROWS) * 20_000_000, {}),
        ("sample", np.arange(ROWS), {"rate": 50, "time": "sample"}),
        ("time", SECONDS / 60, {"rate": 50}),
        ("time", SPREADSHEET_DAYS, {"rate": 50}),
        ("time", 45_376 + SECONDS, {"rate": 50}),
        ("time_days", SPREADSHEET_DAYS, {}),
        ("when", pd.date_range("2024-01-31", periods=ROWS, freq="20ms"), {}),
        ("when", pd.date_range("2024-01-31", periods=ROWS, freq="20ms").astype(str), {}),
        ("when", pd.date_range("2024-01-02", periods=ROWS, freq="20ms").strftime("%d/%m/%Y %H:%M:%S.%f"), {}),
    ],
)
def test_units(name, times, options):
    study = load(name, times, window="1s", **options)
    assert (study.rate, study.window, study.columns) == (50, 50, {"time": name})
    assert [channel.name for channel in study.channels] == ["x"]


def test_a_rate_need_not_be_whole():
    assert load("time_s", np.arange(ROWS) / 51.2).rate == 51.2


def test_beats_have_no_fixed_rate():
    study = load("time_s", np.cumsum(0.8 + jitter(0.3)))
    assert (study.rate, study.columns, len(study)) == (None, {}, 40)


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (SECONDS, {"rate": 100}, 'column "time", the data is at 50 Hz, but --rate is 100 Hz'),
        (np.arange(ROWS) / 256, {"rate": 250}, "256 Hz, but --rate is 250 Hz"),
        (SECONDS * 1000, {"time": "time"}, "rises by 20 per sample.*--rate"),
        (SPREADSHEET_DAYS, {}, "could be seconds, or a spreadsheet's dates"),
        (SECONDS % 30, {"rate": 50}, "row 1501.*runs backwards.*--recording"),
        (SECONDS[::-1], {"rate": 50}, "row 2:.*runs backwards"),
        (np.zeros(ROWS), {"time": "time"}, "does not move"),
    ],
)
def test_refusals(times, options, message):
    with pytest.raises(InputError, match=message):
        load("time", times, **options)
