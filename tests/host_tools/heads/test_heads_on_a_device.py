"""The heads of several classes and of a value, as a tester meets them."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import connect, stream, verify
from headed_models import model_and_table
from random_models import assert_same_answers
from support import firmfit

both = pytest.mark.parametrize("shape", ["curves-classes", "curves-value"])


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _saved(shape):
    model, table = model_and_table(shape)
    model.save("m.json")
    table.to_csv("rows.csv", index=False)
    return model, table


@both
def test_a_devices_results_are_the_integer_models_in_every_column(shape):
    model, table = model_and_table(shape)
    with connect(model, board="native") as device:
        given = device.results(table)
    wanted = model.results(table, integer=True)
    assert_same_answers(given, wanted)
    np.testing.assert_equal(given.class_scores, wanted.class_scores)
    columns = pd.DataFrame(model.columns(given))
    assert columns.equals(pd.DataFrame(model.columns(wanted)))
    assert columns.iloc[:, 0].isna().tolist()[:2] == [True, False]


def test_the_pytest_fixture_gives_a_value_in_its_own_unit(tmp_path):
    model, table = _saved("curves-value")
    (tmp_path / "test_it.py").write_text(
        "def test_it(firmfit_model, firmfit_device):\n"
        "    value = firmfit_model.columns(firmfit_device.results('rows.csv'))['value'][1]\n"
        f"    assert abs(value - {model.predict(table)[1]}) <= {model.certificate.error}\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--firmfit-model=m.json", "--firmfit-board=native"]
    assert subprocess.run(command).returncode == 0


@both
def test_saved_failures_replay(shape, tmp_path):
    model, _ = _saved(shape)
    text, count = re.subn(r"\(uint16_t\)in->(x1\w*)\)", r"(uint16_t)in->\1 | 1u)", header(model))
    assert count
    (tmp_path / "wrong.h").write_text(text)
    command = "verify m.json rows.csv --board native --header wrong.h --save-failures bad.csv"
    assert "at fault:  x1\n" in firmfit(command, status=1).stdout
    replayed = verify(model, "bad.csv", board="native", header="wrong.h")
    alone = verify(model, board="native", header="wrong.h")
    assert replayed.mismatches - alone.mismatches > replayed.rows / 2 > 5
    assert verify(model, "bad.csv", board="native").passed


def test_a_stream_of_classes_names_them_and_counts_those_that_change():
    model, table = _saved("curves-classes")
    summary = stream(model, table, board="native", noise=1, log="log.csv")
    undisturbed = pd.Series(model.predict(table, integer=True)).fillna("no result")
    assert summary.label_changes == (pd.read_csv("log.csv").label != undisturbed).sum() > 0
    assert "shift_mean" not in summary.as_dict()


def test_a_stream_of_values_says_how_far_they_moved():
    model, table = _saved("curves-value")
    command = "stream m.json rows.csv --board native --log log.csv --noise"
    assert firmfit(command, "0 --json").json.items() >= {"label_changes": 0, "shift_max": 0}.items()
    found = firmfit(command, "0.05 --json").json
    logged = pd.to_numeric(pd.read_csv("log.csv").value, errors="coerce")
    shifts = (logged - model.predict(table, integer=True)).abs()
    assert (found["shift_mean"], found["shift_max"]) == pytest.approx((shifts.mean(), shifts.max()))
    assert 0 < found["label_changes"] < (shifts > 0).sum()
    assert f"by {shifts.max():.3g} mg at most" in " ".join(firmfit(command, "0.05").stdout.split())
