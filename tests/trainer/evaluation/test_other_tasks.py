"""train, predict, evaluate and compare for several classes and for a regression, on synthetic tables."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.host_tools.reports.compare_report import comparison_object, comparison_page
from firmfit.trainer import compare, evaluate, load_dataset, predict
from firmfit.trainer.data.folds import folds
from firmfit.trainer.errors import InputError
from support import firmfit, pressures, triage

pytestmark = pytest.mark.usefixtures("empty_folder")


def test_several_classes_from_table_to_report(tmp_path):
    triage().to_csv("old.csv", index=False)
    new = triage(seed=5)
    new.to_csv("new.csv", index=False)
    assert (
        "majority class" in firmfit("train old.csv --target level --method additive --top 3 -o m.json").stdout
    )
    given, names = firmfit("predict m.json new.csv --integer").csv, ["home", "observe", "urgent"]
    by_class = [f"probability_{name}" for name in names]
    assert list(given) == ["label", "score", "probability", "flags", *by_class]
    found = firmfit("evaluate m.json new.csv --by ward --report r.html --json").json
    assert [row[:3] for row in found["confusion"]] == metrics.confusion_matrix(
        new.level, given.label
    ).tolist()
    assert [each["metrics"]["precision"] for each in found["classes"]] == pytest.approx(
        metrics.precision_score(new.level, given.label, average=None)
    )
    own = new.level.to_numpy()[:, np.newaxis] == np.array(names)
    assert found["brier"] == pytest.approx(((given[by_class] - own) ** 2).sum(axis=1).mean())
    assert "Confusion matrix" in (tmp_path / "r.html").read_text("utf-8")

    common = new.level != "urgent"
    new[common].to_csv("common.csv", index=False)
    assert 'No row is "urgent"' in firmfit("evaluate m.json common.csv").stdout
    assert evaluate("m.json", new[common]).overall.metrics["balanced_accuracy"].value == pytest.approx(
        metrics.recall_score(new.level[common], given.label[common], labels=names[:2], average="macro")
    )
    with pytest.raises(InputError, match=r'does not know.*"away"'):
        evaluate("m.json", new.replace("home", "away"))


def test_a_regression_from_table_to_report(tmp_path):
    pressures().to_csv("old.csv", index=False)
    new = pressures(seed=5).assign(patient_id=np.arange(300) // 10)
    new.to_csv("new.csv", index=False)
    assert (
        "always the mean"
        in firmfit("train old.csv --target systolic --method additive --top 3 -o m.json").stdout
    )
    given = firmfit("predict m.json new.csv --integer").csv
    assert list(given) == ["value", "flags"]
    kept = predict("m.json", new.assign(value=1, input_value=2), keep=["value", "input_value"]).columns
    assert (kept["input_input_value"][0], kept["input_value"][0]) == ("1", "2")
    found = firmfit("evaluate m.json new.csv --by ward --report r.html --json").json
    assert found["metrics"]["r2"] == pytest.approx(metrics.r2_score(new.systolic, given.value))
    assert (found["subjects"], found["agreement"]["upper"]) == (30, pytest.approx(1.96 * 5, abs=1.5))
    assert "Bland-Altman plot" in (tmp_path / "r.html").read_text("utf-8")

    coded = evaluate("m.json", new.assign(systolic=new.systolic.mask(new.index < 3, -999)))
    assert (coded.unlabelled, coded.overall) == (3, evaluate("m.json", new[3:]).overall)

    new.assign(patient_id=1).to_csv("one.csv", index=False)
    of_one_patient = firmfit("evaluate m.json one.csv --group patient_id --json").json
    assert of_one_patient["intervals"]["bias"] == [None, None]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("table", "target", "name", "peer", "merit"),
    [
        (
            triage(100),
            "level",
            "logistic regression",
            LogisticRegression(class_weight="balanced"),
            metrics.balanced_accuracy_score,
        ),
        (pressures(100), "systolic", "ridge regression", Ridge(), metrics.r2_score),
    ],
    ids=["multiclass", "regression"],
)
def test_a_peers_figures_are_those_of_scikit_learn_on_the_same_folds(table, target, name, peer, merit):
    features = ["age", "balance"]
    data = load_dataset(table, target, features=features)
    found = compare(data)
    entries = {entry["name"]: entry for entry in comparison_object(found, {})["models"]}
    assert list(entries)[:5] == ["auto", "additive", "trees", "network", name]
    given = cross_val_predict(
        make_pipeline(StandardScaler(), peer), table[features], data.truth, cv=folds(data)
    )
    assert entries[name]["metrics"][data.task.merit_name] == pytest.approx(merit(data.truth, given))
    assert "Paired t-test" in comparison_page(data, found, {}, "no board", "synthetic")
