"""An option takes effect, or is refused."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import tune
from firmfit.trainer.errors import InputError
from support import clinic, firmfit, need_board
from watched_models import level_model, row_model

TRAIN = "train clinic.csv --target died --method rank -o new.json"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("clinic.csv", index=False)
    levels = pd.DataFrame({"level": [10, 90]})
    levels.to_csv("levels.csv", index=False)
    levels.to_excel("levels.xlsx", index=False)
    levels.to_parquet("levels.parquet")
    row_model().save("rows.json")


@pytest.mark.parametrize("tools", ["--board microbit", "--cc zig", "--board microbit --optimize size"])
def test_train_reports_what_profile_measures_on_the_board(tools):
    need_board("microbit")
    plain, trained = firmfit(TRAIN, "--json").json, firmfit(TRAIN, tools, "--json").json
    profiled = firmfit("profile new.json", tools, "--json").json
    assert (plain["cost"], plain["fingerprint"]) == (None, trained["fingerprint"])
    assert trained["cost"] == {name: profiled[name] for name in trained["cost"]}


def test_train_reports_the_flash_and_ram_of_a_signal_model():
    need_board("microbit")
    moving = np.arange(2_000) // 100 % 2
    level = np.random.default_rng(0).normal(0, 10 + 90 * moving).round()
    pd.DataFrame({"level": level, "moving": moving}).to_csv("raw.csv", index=False)
    train = "train raw.csv --target moving --window 20 --rate 10 --top 1 --method additive -o new.json"
    cost = firmfit(train, "--board microbit --json").json["cost"]
    profiled = firmfit("profile new.json --json").json
    assert (cost["flash_bytes"], cost["ram_bytes"]) == (profiled["flash_bytes"], profiled["ram_bytes"])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{TRAIN} --board nonsense", "nonsense"),
        (f"{TRAIN} --board native", "on a microcontroller"),
        ("verify rows.json --baud 9600", "--baud is the rate of a --port"),
        ("verify rows.json --port loop:// --optimize size", "--optimize cannot apply"),
        ("stream rows.json levels.csv --port loop:// --board uno --cc zig", "--cc cannot apply"),
        ("profile rows.json --port loop:// --cc zig", "--cc cannot apply"),
        (
            "flash rows.json --board uno --port loop:// --header model.h --optimize size",
            "--optimize cannot apply",
        ),
        ("verify rows.json --header-row 2", "--header-row says how to read DATA"),
        ("tune rows.json --probability 0.3 --positive 1 -o new.json", "--positive says how to read DATA"),
        ("tune rows.json levels.csv --probability 0.3 --rate 5 -o new.json", "--rate is for a model that"),
        ("tune rows.json --probability 0.3 --interval rr_ms -o new.json", "--interval tells an alarm"),
        ("predict rows.json levels.xlsx --separator ;", "Leave out --separator"),
        ("predict rows.json levels.parquet --separator ;", "Leave out --separator"),
        ("predict rows.json levels.xlsx --encoding cp1250", "Leave out --encoding"),
        ("predict rows.json levels.parquet --encoding cp1250", "Leave out --encoding"),
    ],
)
def test_an_option_that_cannot_take_effect_is_refused(command, cause):
    assert cause in firmfit(command, status=2).stderr
    assert not Path("new.json").exists()


def test_tune_refuses_a_signal_models_time_column_without_data():
    with pytest.raises(InputError, match="--time says how to read DATA"):
        tune(level_model("1/1"), alarm="2/3", time="t")
