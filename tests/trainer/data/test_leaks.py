"""Columns and orders of rows that would flatter a model. All tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import load_dataset, train
from firmfit.trainer.data.leaks import find_leaks
from support import clinic

RANDOM = np.random.default_rng(0)
DAYS = RANDOM.integers(0, 700, 300)
RISING = np.cumsum(RANDOM.integers(1, 5, 300))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("ticket", 80_000 + RISING, "row numbers"),
        ("ticket", RANDOM.permutation(80_000 + RISING), "row numbers"),
        ("ticket", np.where(DAYS < 30, np.nan, RISING), "row numbers"),
        ("ticket", -np.cumsum(RANDOM.integers(1, 9000, 300)), "row numbers"),
        ("visit_date", 45_000 + DAYS, "dates"),
        ("DOB", 15_000 + 20 * DAYS, "dates"),
        ("admitted_at", 45_000 + DAYS + 0.25, "dates"),
        ("seen", 45_000 + DAYS, "dates"),
        (
            "seen",
            (pd.Timestamp(2023, 1, 1) + pd.to_timedelta(DAYS, "D")).strftime("%Y%m%d").astype(int),
            "dates",
        ),
        ("time", 1_700_000_000_000 + DAYS * 1000, "dates"),
        ("ticket", np.r_[1000, 1000:1299], "row numbers"),
        ("enrol_date", np.r_[0, 45_000 + DAYS[1:]], "dates"),
        ("seen", np.r_[99_999_999, 2023_01_01 + DAYS[1:] % 28], "dates"),
        ("scandate", 23_01_01 + DAYS % 28, "dates"),
        ("photo_date", 21_000 + DAYS, "dates"),
        ("ADMDT", 21_000 + DAYS, "dates"),
        ("candidate_gene", 4000 + DAYS * 9, None),
        ("sedated_seconds", 4000 + DAYS * 9, None),
        ("steps_to_date", 4000 + DAYS * 9, None),
        ("pid_history", DAYS % 2, None),
        ("PID", DAYS % 2, None),
        ("lipid", DAYS, None),
        ("survival_time", 4000 + DAYS * 9, None),
        ("adc", RANDOM.normal(45_000, 300, 300).round(), None),
        ("platelets", np.sort(RANDOM.normal(250_000, 60_000, 300).round()), None),
        ("follow_up", np.sort(DAYS), None),
    ],
)
def test_numbers_that_count_rows_or_time_are_left_out(name, values, reason):
    assert load_dataset(clinic().assign(**{name: values}), "died").left_out.get(name) == reason


@pytest.mark.parametrize(
    "subject",
    [
        "patient_id",
        "PatientNo",
        "subject#",
        "mouse_id",
        "id",
        "eid",
        "PATNO",
        "icustayid",
        "Patient Hospital No",
        "name",
    ],
)
@pytest.mark.parametrize("coded", ["visit_type_id", "wardId"])
def test_rows_are_grouped_by_their_subject_and_a_coded_category_is_an_input(subject, coded):
    people = np.arange(300) % 25
    table = clinic().assign(**{coded: DAYS % 4 + 1, subject: 100 + people, "died": people % 2})
    data = load_dataset(table, "died")
    assert (data.group, data.left_out) == (subject, {subject: "an ID"})
    assert data.columns[-1].categories == {"1": 1, "2": 2, "3": 3, "4": 4}


def test_a_person_comes_before_a_coarser_id():
    table = clinic().assign(device_id=DAYS % 3, participant_id=np.arange(300) // 4)
    assert load_dataset(table, "died").group == "participant_id"
    assert load_dataset(table.drop(columns="participant_id"), "died").group == "device_id"
    assert (
        load_dataset(clinic().assign(stay_id=np.arange(300) // 4, nurse_id=DAYS % 40), "died").group
        == "stay_id"
    )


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


def test_a_column_of_two_numbers_is_said_to_be_that():
    table = clinic().assign(pressure=[f"{100 + day % 60}/{60 + day % 31}" for day in DAYS])
    assert "split it into two columns" in load_dataset(table, "died").left_out["pressure"]
