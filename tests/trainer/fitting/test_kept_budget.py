"""Retraining keeps what the old model was held to. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools import Budget, profile
from firmfit.trainer import Model, ReadingWarning, load_dataset, load_recordings, train
from support import firmfit, need_board

TRAIN = "train t.csv --target y --method additive"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """Each input's effect is bent, so a model without a budget spends flash on curves."""
    need_board("microbit")
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (400, 2)).round(1), columns=["a", "b"])
    table["y"] = table.a / 3 + 2 * np.sin(table.a) + 2 * np.cos(table.b) + random.normal(0, 0.5, 400) > 2
    table.to_csv("t.csv", index=False)
    firmfit(f"{TRAIN} --features a,b --max-flash 200 -o old.json")
    return Model.load("old.json")


def test_the_command_keeps_the_budget_until_it_is_given_another(old):
    run = firmfit(f"{TRAIN} --like old.json -o kept.json")
    assert "Keeping the old model's budget: --max-flash 200 --board microbit" in run.stderr
    assert profile("kept.json", board="microbit").flash_bytes <= 200
    assert Budget.of("kept.json") == Budget(max_flash=200, board="microbit")

    run = firmfit(f"{TRAIN} --like old.json --max-instructions 9000 -o lifted.json")
    assert "in place of the old model's --max-flash 200" in run.stderr
    assert profile("lifted.json", board="microbit").flash_bytes > 200
    assert Budget.of("lifted.json") == Budget(max_instructions=9000, board="microbit")

    assert "settles the inputs" in firmfit(f"{TRAIN} --like old.json --top 1 -o top.json", status=2).stderr


def test_the_board_is_kept_too(old):
    need_board("uno")
    firmfit(f"{TRAIN} --like old.json --board uno --max-flash 3000 -o uno.json")
    firmfit(f"{TRAIN} --like uno.json --max-flash 4000 -o again.json")
    assert Budget.of("again.json") == Budget(max_flash=4000, board="uno")


def test_python_is_told_how_to_keep_the_budget(old):
    data = load_dataset("t.csv", "y", like=old)
    with pytest.warns(ReadingWarning, match=r"met a budget.*Budget\.of"):
        free = train(data, method="additive").model
    assert Budget.of(free) is None
    kept = train(data, method="additive", admit=Budget.of(old).admit).model
    assert profile(kept, board="microbit").flash_bytes <= 200 < profile(free, board="microbit").flash_bytes


def test_a_signal_model_keeps_a_stride_that_it_was_given_and_takes_top(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = np.arange(4096) // 512 % 2
    wave = np.random.default_rng(0).normal(0, 50 + 100 * labels).round()
    pd.DataFrame({"wave": wave, "y": labels}).to_csv("t.csv", index=False)
    train(load_recordings("t.csv", "y", window=32), method="additive", top=1, stride=2).model.save("old.json")
    firmfit(f"{TRAIN} --like old.json --top 1 -o kept.json")
    firmfit(f"{TRAIN} --like old.json --top 1 --stride 1 -o every.json")
    kept, every = (Model.load(f"{name}.json").front_end for name in ("kept", "every"))
    assert (kept.stride, every.stride, len(kept.features)) == (2, 1, 1)


def test_straight_lines_that_outgrow_the_old_scale_do_not_end_the_search_within_a_budget():
    need_board("microbit")
    labels = np.arange(4096) // 512 % 2
    # Rare bursts make the feature's range wide, and with it the largest score of a straight line.
    strength = np.where(np.arange(4096) // 64 == 15, 3000, 5 + 10 * labels)
    table = pd.DataFrame({"wave": np.random.default_rng(0).normal(0, strength).round(), "y": labels})
    old = train(load_recordings(table, "y", window=32), method="trees", top=1).model
    finest = old.integer.scorer.model_copy(update={"bits": 27})
    old = old.model_copy(update={"integer": old.integer.model_copy(update={"scorer": finest})})
    study, admit = load_recordings(table, "y", like=old), Budget(max_flash=4000).admit
    assert train(study, method="trees", top=1, admit=admit).model.integer.scorer.bits == 27
