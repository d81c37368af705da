"""Columns and orders of rows that would flatter a model. All tables but hcv are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import load_dataset, train
from firmfit.trainer.data.leaks import find_leaks
from support import clinic, pressures, public_dataset, triage

DAYS = np.random.default_rng(0).integers(0, 700, 300)


def test_a_subject_with_an_unknown_name_is_pointed_out():
    people = np.arange(300) % 30

    def is_pointed_out(died):
        warnings = find_leaks(load_dataset(clinic().assign(tag=7 * people, died=died), "died"))
        return any('--group "tag"' in warning for warning in warnings)

    assert is_pointed_out(np.random.default_rng(0).integers(0, 2, 30)[people])
    assert not is_pointed_out((people > 15) * 1)
    assert not is_pointed_out(DAYS % 2)


def test_two_columns_that_give_the_label_away_together_are_named():
    table = clinic().assign(admitted=DAYS)
    table["last_seen"] = table.admitted + np.where(table.died, DAYS % 20, 150 + DAYS % 90)
    (warning,) = train(load_dataset(table, "died"), method="additive").model.origin.warnings
    assert "too good to be true" in warning
    assert '"admitted"' in warning
    assert '"last_seen"' in warning


def _is_called_a_recording(table):
    return any("--ordered" in leak for leak in find_leaks(load_dataset(table, "died")))


@pytest.mark.parametrize(
    "keys", [["size"], ["died", "size"], ["age", "size", "area"], ["ward", "age", "area"]]
)
@pytest.mark.parametrize("ascending", [True, False])
def test_a_sorted_table_is_no_recording(keys, ascending):
    table = clinic(600)[["age", "ward", "died"]].assign(
        size=np.random.default_rng(1).normal(14, 3, 600).round(1)
    )
    noise = np.random.default_rng(2).normal(1, 0.03, (3, 600))
    table = table.assign(
        area=table["size"] ** 2 * noise[0], rim=table["size"] * noise[1], mass=table["size"] * noise[2]
    )
    assert not _is_called_a_recording(table.round(1).sort_values(keys, ascending=ascending))


@pytest.mark.parametrize("with_clock", [False, True])
def test_a_recording_is_one_with_or_without_a_clock(with_clock):
    walks = np.random.default_rng(1).normal(size=(600, 3)).cumsum(axis=0).round(1)
    table = pd.DataFrame(walks).add_prefix("x").assign(died=np.arange(600) // 100 % 2)
    assert _is_called_a_recording(table.assign(second=table.index // 4) if with_clock else table)


def test_the_row_number_of_hcv_is_no_feature_and_its_gaps_are_a_leak():
    data = public_dataset("hcv", drop=[])
    assert data.left_out == {"": "row numbers"}
    assert any('"ALP": being missing predicts the label. 100% of the 18' in leak for leak in find_leaks(data))


def test_leaks_are_pointed_out_and_a_clean_table_has_none():
    table = clinic(600)
    assert find_leaks(load_dataset(table, "died")) == []
    table.loc[(table.died == 1) & (table.index % 2 == 0), "balance"] = 1.5
    table["discharge"] = table.died * 9 + table.index % 5
    leaks = "\n".join(find_leaks(load_dataset(pd.concat([table, table[:7]]), "died")))
    assert '"balance": ' in leaks
    assert "filled in by class" in leaks
    assert '"discharge" alone predicts the label almost perfectly' in leaks
    assert "7 rows are duplicates" in leaks


def test_rows_that_differ_in_other_measurements_are_not_copies():
    assert find_leaks(load_dataset(clinic(), "died", features=["age", "creatinine"])) == []


@pytest.mark.parametrize("with_subjects", [False, True])
def test_patients_who_match_by_chance_are_not_copies(with_subjects):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(2, size=(1000, 2)), columns=["a", "b"])
    table["y"] = np.where(random.random(1000) < 0.8, table.a, 1 - table.a)
    trained = train(load_dataset(table.assign(patient_id=table.index // 5) if with_subjects else table, "y"))
    assert trained.metrics["auc"] == pytest.approx(0.8, abs=0.04)
    assert trained.model.origin.warnings == ()


@pytest.mark.parametrize(("table", "target"), [(triage(), "level"), (pressures(), "systolic")])
def test_leaks_are_found_and_only_leaks(table, target):
    assert find_leaks(load_dataset(table, target)) == []
    order = table[target].rank(method="dense")
    leaky = table.assign(copy=2.5 * order, balance=table.balance.mask(table[target].rank(pct=True) > 0.7))
    found = " ".join(find_leaks(load_dataset(leaky, target)))
    assert '"copy" alone predicts' in found
    assert '"balance": being missing predicts' in found
