"""Which columns and rows a table gives to fit. The tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import Schema, load_dataset, train
from firmfit.trainer.errors import InputError
from support import clinic

RANDOM = np.random.default_rng(0)
DAYS = RANDOM.integers(0, 700, 300)
RISING = np.cumsum(RANDOM.integers(1, 5, 300))


def test_what_is_no_measurement_is_left_out_by_name():
    table = clinic().assign(
        n=range(1, 301),
        PatientID=np.arange(300) * 7919 % 1009,
        seen=pd.date_range("2020-01-01", periods=300).astype(str),
        remark=[f"note {index}" for index in range(300)],
        site=4,
    )
    assert load_dataset(table, "died").left_out == {
        "n": "row numbers", "PatientID": "an ID", "seen": "dates", "remark": "IDs or free text", "site": "constant",
    }  # fmt: skip


def test_one_patients_measurement_does_not_become_a_category_and_a_diameter_is_no_id():
    table = clinic().assign(LV_ID=lambda table: table.creatinine + 3, rare=0.0)
    table.loc[5, "rare"] = 48.213
    data = load_dataset(table, "died")
    assert [(column.name, column.categories) for column in data.columns[-2:]] == [
        ("LV_ID", None),
        ("rare", None),
    ]
    assert data.subjects is None


def test_a_rare_category_is_pooled_and_counted_but_not_named():
    table = clinic()
    table.loc[:1, "ward"] = "west."
    data = load_dataset(table, "died")
    assert list(data.columns[4].categories) == ["east", "north", "west"]
    assert data.notes == ['Rows whose "ward" is a rare spelling or category, and counts as unknown: 2.']


def test_fills_and_balancing():
    table = pd.DataFrame({"x": [1, 1, 4, 6, 9, None], "y": [0, 0, 0, 0, 1, 1]})
    for fill, filled in ("median", 4), ("mode", 1):
        assert load_dataset(table, "y", fill=fill).clean().features[0].values[-1] == filled
    assert list(load_dataset(table, "y", balance=True).clean().truth) == [False, False, True, True]


def test_rows_outside_a_declared_range_are_evaluated_but_not_fitted():
    table = clinic()
    data = load_dataset(table, "died", schema=Schema(columns={"age": {"range": [50, 90]}}))
    assert len(data.clean().truth) == table.age.between(50, 90).sum() < 300
    assert train(data, method="rank").evaluated_rows == 300


def test_options_take_what_the_commands_take(folder):
    (folder / "schema.toml").write_text('[columns.age]\nunit = "years"\n')
    data = load_dataset("clinic.csv", "ward", positive="east", drop="died,smoker", schema="schema.toml")
    assert [column.name for column in data.columns] == ["age", "sodium", "creatinine", "balance"]
    assert (data.task.labels.positives, data.columns[0].rules.unit) == (("east",), "years")
    assert load_dataset("clinic.csv", "died", positive=0).task.labels.positives == (0,)
    assert load_dataset("clinic.csv", "died", like="heart.json").like.name == "heart"
    for option, value in ("fill", "mean"), ("seed", -1):
        with pytest.raises(InputError, match=f"--{option} is"):
            load_dataset("clinic.csv", "died", **{option: value})
    with pytest.raises(InputError, match="speed or size"):
        train(data, optimize="fast")


def test_a_column_with_two_values_is_categorical():
    data = load_dataset(pd.DataFrame({"a": [3, 7, 3, 7], "b": [1.5, 2, 3, 4], "y": [0, 1, 0, 1]}), "y")
    assert [column.categories for column in data.columns] == [{"3": 3, "7": 7}, None]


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


def test_a_column_of_two_numbers_is_said_to_be_that():
    table = clinic().assign(pressure=[f"{100 + day % 60}/{60 + day % 31}" for day in DAYS])
    assert "split it into two columns" in load_dataset(table, "died").left_out["pressure"]


SUBJECTS = [
    "patient_id", "PatientNo", "subject#", "mouse_id", "id", "eid", "PATNO", "icustayid", "Patient Hospital No", "name",
]  # fmt: skip


@pytest.mark.parametrize("subject", SUBJECTS)
def test_rows_are_grouped_by_their_subject_and_a_coded_category_is_an_input(subject):
    people, coded = np.arange(300) % 25, {"visit_type_id": DAYS % 4 + 1, "wardId": DAYS // 4 % 4 + 1}
    table = clinic().assign(**coded, **{subject: 100 + people}, died=people % 2)
    data = load_dataset(table, "died")
    assert (data.group, data.left_out) == (subject, {subject: "an ID"})
    assert [column.categories for column in data.columns[-2:]] == [{"1": 1, "2": 2, "3": 3, "4": 4}] * 2


def test_a_person_comes_before_a_coarser_id():
    table = clinic().assign(device_id=DAYS % 3, participant_id=np.arange(300) // 4)
    assert load_dataset(table, "died").group == "participant_id"
    assert load_dataset(table.drop(columns="participant_id"), "died").group == "device_id"
    assert (
        load_dataset(clinic().assign(stay_id=np.arange(300) // 4, nurse_id=DAYS % 40), "died").group
        == "stay_id"
    )
