"""`evaluate` for two classes, on synthetic tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, confusion_matrix

from firmfit.trainer import evaluate, load_dataset, train, tune
from firmfit.trainer.errors import InputError
from support import clinic, firmfit


def test_evaluate_scores_the_integer_model(models):
    model, table = models["additive"], clinic(400, seed=2)
    table.loc[:2, "age"], table.loc[3, "ward"] = 500, "south"
    table.loc[4, ["age", "sodium", "creatinine", "balance"]] = None
    found, results = evaluate(model, table, by="ward"), model.results(table.drop(index=4), integer=True)
    truth, confusion = table.died.drop(index=4), found.overall.confusion
    assert found.overall.no_result == 1
    assert confusion_matrix(truth, results.label == 2).tolist() == [
        [confusion.true_negatives, confusion.false_positives],
        [confusion.false_negatives, confusion.true_positives],
    ]
    assert found.brier == pytest.approx(brier_score_loss(truth, model.probability(results)))
    assert found.flagged["age"] == {"missing": 1, "unknown": 0, "out_of_range": 3}
    assert {name: group.rows for name, group in found.subgroups.items()} == {
        **table.ward.value_counts().drop("south"), "(small groups)": 1,
    }  # fmt: skip


def test_by_a_measurement_gives_its_quarters_and_its_gaps(models):
    table = clinic(110).assign(age=[*range(40, 81)] * 2 + [60] * 20 + [None] * 8)
    # The quartiles are 52.25, 60 and 67.75, which are rounded to two digits.
    found = evaluate(models["additive"], table, by="age").subgroups
    assert {name: group.rows for name, group in found.items()} == {
        "up to 52": 26, "over 52 to 60": 36, "over 60 to 68": 16, "over 68": 24, "(blank)": 8,
    }  # fmt: skip


def test_labels_that_the_model_does_not_know_are_not_guessed(models):
    table = clinic().assign(died=lambda table: pd.Series(["alive", "dead"])[table.died].to_numpy())
    with pytest.raises(InputError, match=r'does not know: "alive" \(187\), "dead" \(113\)'):
        evaluate(models["rank"], table)
    assert (
        evaluate(models["rank"], table, positive=["dead"]).overall
        == evaluate(models["rank"], clinic()).overall
    )


def test_the_models_negative_label_is_positive_only_in_data_that_is_coded_so(models):
    model, table = models["rank"], clinic()
    for rows in table, table[table.died == 0]:
        with pytest.raises(InputError, match=r'takes "0" for negative.*--positive to train or import'):
            evaluate(model, rows, positive=0)
    with pytest.raises(InputError, match='takes "0" for negative'):
        tune(model, table, min_recall=0.9, positive="0")
    with pytest.raises(InputError, match="labels of DATA, and none are found"):
        tune(model, table.drop(columns="died"), probability=0.3, positive=1)
    recoded = table.assign(died=1 - table.died)
    assert evaluate(model, recoded, positive=0).overall == evaluate(model, table).overall


def test_negative_alone_leaves_the_other_labels_out(models):
    table = clinic()
    table.loc[:19, "died"] = 9
    found = evaluate(models["rank"], table, negative=0)
    assert (found.unlabelled, found.overall) == (20, evaluate(models["rank"], table[20:]).overall)
    with pytest.raises(InputError, match="--positive"):
        evaluate(models["rank"], table.replace({"died": {1: 2}}), negative=0)


def test_a_table_of_one_class_can_be_evaluated(models):
    table = clinic().query("died == 1").assign(died="dead")
    recall = (models["rank"].predict(table, integer=True) == 1).mean()
    assert evaluate(models["rank"], table, positive="dead").overall.metrics["recall"].value == recall


def _beats(patients=22, each=60):
    """Synthetic: each patient's rows are near copies of one record, and share its label."""
    table = clinic(patients, seed=3).assign(record=100 + 7 * np.arange(patients)).dropna()
    table = table.loc[table.index.repeat(each)].reset_index(drop=True)
    return table.assign(balance=table.balance + np.random.default_rng(0).normal(0, 3, len(table)).round(1))


def test_intervals_respect_subjects_in_evaluate_and_train(folder, models):
    table = _beats()
    table.rename(columns={"record": "bed"}).to_csv("beds.csv", index=False)
    by_rows, named = (firmfit("evaluate heart.json beds.csv --json", o).json for o in ("", "--group bed"))
    found = evaluate(models["additive"], table)
    assert (by_rows["group"], named["group"], found.group) == (None, "bed", "record")
    assert named["intervals"]["accuracy"] == pytest.approx(
        [found.overall.metrics["accuracy"].low, found.overall.metrics["accuracy"].high]
    )
    assert np.ptp(named["intervals"]["accuracy"]) > 5 * np.ptp(by_rows["intervals"]["accuracy"])
    trained = firmfit("train beds.csv --target died --group bed --method rank -o new.json --json").json
    assert np.ptp(trained["intervals"]["accuracy"]) > 0.3
    assert firmfit("evaluate new.json beds.csv --json").json["group"] == "bed"


@pytest.mark.parametrize(("name", "patients"), [("record", 22), ("record", 45), ("bed", 22)])
def test_by_a_column_of_patient_numbers_gives_a_row_each(models, name, patients):
    table = _beats(patients).rename(columns={"record": name})
    found = evaluate(models["additive"], table, by=name)
    assert {group: figures.rows for group, figures in found.subgroups.items()} == {
        str(number): 60 for number in table[name].unique()
    }


def test_train_evaluate_and_verify_count_rows_without_a_result_alike(folder):
    table = clinic(3000)
    table.loc[table.index % 10 < 3, ["age", "creatinine"]] = np.nan
    table.to_csv("clinic.csv", index=False)
    command = "train clinic.csv --target died --features age,creatinine --method additive -o new.json --json"
    strict, trained = (firmfit(command, option).json["metrics"] for option in ("--min-recall 0.65", ""))
    assert strict["auc"] == pytest.approx(trained["auc"])
    labels = firmfit("predict new.json clinic.csv --integer").csv.label
    wanted = {
        "no_result": 0.3,
        "accuracy": (labels == table.died).mean(),
        "recall": (labels[table.died == 1] == 1).mean(),
        "specificity": (labels[table.died == 0] == 0).mean(),
    }
    evaluated = firmfit("evaluate new.json clinic.csv --json").json["metrics"]
    assert {name: evaluated[name] for name in wanted} == pytest.approx(wanted)
    verified = firmfit("verify new.json clinic.csv --board native --json").json["data_metrics"]
    assert verified == pytest.approx(evaluated, abs=0.001)
    assert trained == pytest.approx(evaluated, abs=0.03)


def test_a_recordings_intervals_rest_on_blocks_of_time():
    table = _beats(20, 100).drop(columns="record")
    trained = train(load_dataset(table, "died", ordered=True), method="rank")
    assert np.ptp(trained.intervals["accuracy"]) > 0.25
    found = evaluate(trained.model, table).overall.metrics["accuracy"]
    assert found.high - found.low > 0.15
