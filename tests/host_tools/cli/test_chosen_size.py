"""The table of accuracy against cost has a row for the model that was saved."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools.reports.signal_train_report import signal_training_blocks
from firmfit.trainer import load_recordings, train
from support import firmfit, need_board

TRAIN = "train raw.csv --target kind --window 20 --rate 10 --method additive --top 4 -o new.json"


@pytest.fixture(autouse=True)
def _raw(tmp_path, monkeypatch):
    """Synthetic. Each class has two levels, far apart, so straight lines cannot tell the classes."""
    monkeypatch.chdir(tmp_path)
    level = np.arange(12_000) // 100 % 6
    noise = np.random.default_rng(0).normal(0, 20, (2, len(level)))
    columns = {"a": 100 * level + noise[0], "b": noise[1]}
    pd.DataFrame(columns).round().assign(kind=np.array(list("xyzyxz"))[level]).to_csv("raw.csv", index=False)


def test_the_chosen_row_counts_the_models_own_scorer():
    need_board("microbit")
    trained = firmfit(TRAIN, "--json").json
    (simplest,), chosen = trained["sizes"], trained["chosen_size"]
    assert (simplest["has_straight_lines"], chosen["has_straight_lines"]) == (True, False)
    assert chosen["merit"] > simplest["merit"]
    measured = firmfit("profile new.json --json").json["flash_bytes"]
    assert chosen["flash_bytes"] == pytest.approx(measured, rel=0.25)
    assert abs(chosen["flash_bytes"] - measured) < abs(simplest["flash_bytes"] - measured)


def test_no_estimate_stands_beside_a_measurement():
    need_board("microbit")
    assert re.search(r"CHOSEN +\d +[\d.]+ +measured below", firmfit(TRAIN, "--board microbit").stdout)


@pytest.mark.parametrize(("lead", "is_explained"), [(0.01, True), (0, False)])
def test_a_row_that_scores_higher_than_the_chosen_one_is_explained(lead, is_explained):
    study = load_recordings("raw.csv", "kind", window=20, rate=10)
    training = train(study, method="additive", top=1)
    rival = replace(training.sizes[0], merit=training.chosen_size.merit + lead)
    blocks = signal_training_blocks(replace(training, sizes=[rival]), study, None)
    assert ("ranked by the Brier score" in str(blocks)) == is_explained
