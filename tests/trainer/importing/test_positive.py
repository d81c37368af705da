"""Which of two classes an import detects, on synthetic rows. The source gives every expected value."""

import hashlib
import html
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from firmfit.codegen.header import header
from firmfit.host_tools import verify
from firmfit.trainer import Label, Model, RankLinearClassifier, evaluate, import_model, tune
from firmfit.trainer.errors import InputError
from onnx_graphs import run, skl2onnx
from support import clinic, firmfit

pytestmark = [pytest.mark.usefixtures("empty_folder"), pytest.mark.filterwarnings("ignore::UserWarning")]

NUMBERS = ["age", "sodium", "creatinine"]


def rows(count, seed):
    table = clinic(count, seed=seed).dropna(subset=NUMBERS).reset_index(drop=True)
    return table[NUMBERS].assign(disease=np.where(table.died, "sick", "well"))


TABLE, UNSEEN = rows(300, 0), rows(500, 5)
X, Y, NEW = TABLE[NUMBERS], TABLE.disease, UNSEEN[NUMBERS]
NEW = NEW.clip(X.min(), X.max(), axis=1)


def lightgbm_file():
    """Each of these saves the file "model", and gives the library's probability of "sick" for the new rows."""
    fitted = LGBMClassifier(n_estimators=10, num_leaves=6, verbose=-1, n_jobs=1).fit(X, Y)
    fitted.booster_.save_model("model")
    return fitted.predict_proba(NEW)[:, 0]


def xgboost_file():
    fitted = XGBClassifier(n_estimators=10, max_depth=3, n_jobs=1).fit(X, Y == "well")
    Path("model").write_bytes(fitted.get_booster().save_raw("json"))
    return fitted.predict_proba(NEW)[:, 0]


def onnx_file():
    graph = skl2onnx(X, ["sick", "well"])
    Path("model").write_bytes(graph.SerializeToString())
    return pd.DataFrame(list(run(graph, NEW)[1])).sick.to_numpy()


@pytest.mark.parametrize("saved", [lightgbm_file, xgboost_file, onnx_file])
def test_the_first_class_of_a_file_can_be_the_positive_one(saved):
    chance = saved()
    with pytest.raises(InputError, match=r'classes are "sick", "well"\. Name the one .* with --positive'):
        import_model("model", TABLE, target="disease")
    imported = import_model("model", TABLE, target="disease", positive="Sick")
    assert imported.agreement.same_labels == imported.agreement.rows == len(TABLE)
    assert imported.agreement.largest_difference < 0.005
    model, usual = imported.model, import_model("model", TABLE, target="disease", positive="well").model
    results = model.results(NEW, integer=True)
    assert list(results.label == Label.POSITIVE) == list(chance >= 0.5)
    assert model.probability(results) == pytest.approx(chance, abs=0.005)
    assert model.results(NEW).score == pytest.approx(-usual.results(NEW).score, abs=1e-9)
    assert list(model.predict(NEW, integer=True)) == list(usual.predict(NEW, integer=True))
    assert '"disease" is "sick"' in header(model)
    assert verify(model, board="native").passed


def test_yes_is_positive_whichever_class_it_is():
    chance = lightgbm_file()
    table = TABLE.assign(disease=Y.map({"sick": "yes", "well": "no"}))
    model = import_model("model", table, target="disease", classes="yes,no").model
    assert model.head.labels.positives == ("yes",)
    assert model.probability(model.results(NEW)) == pytest.approx(chance)


def scaled(last):
    return make_pipeline(StandardScaler(), last)


FOREST = RandomForestClassifier(4, random_state=0, max_depth=12)  # whose votes often tie
SOURCES = {
    "logistic": scaled(LogisticRegression()),
    "without probabilities": scaled(LinearSVC()),
    "forest": FOREST,
    "network": scaled(MLPClassifier((4,), solver="lbfgs", alpha=1, max_iter=40, random_state=0)),
    "bayes": GaussianNB(),
    "sigmoid folds": CalibratedClassifierCV(scaled(LinearSVC()), cv=2),
    "isotonic folds": CalibratedClassifierCV(FOREST, method="isotonic", cv=2),
    "cut": FixedThresholdClassifier(FOREST, threshold=0.75),
    "cut of the first": FixedThresholdClassifier(FOREST, threshold=0.25, pos_label="sick"),
    "cut of scores": FixedThresholdClassifier(scaled(LinearSVC()), threshold=0.3),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_the_first_class_of_an_estimator_can_be_the_positive_one(kind):
    source = clone(SOURCES[kind]).fit(X, Y)
    model = Model.from_estimator(source, X, Y, positive="sick")
    results = model.results(NEW, integer=True)
    assert list(model.predict(NEW)) == list(source.predict(NEW))
    distance = np.abs(model.margins(model.results(NEW)))
    is_promised = (distance > model.certificate.error) | (distance < 1e-6)  # a tie keeps its label too
    assert is_promised.mean() > 0.9
    assert ((results.label == Label.POSITIVE) == (source.predict(NEW) == "sick"))[is_promised].all()
    if hasattr(source, "predict_proba"):
        assert model.probability(results) == pytest.approx(source.predict_proba(NEW)[:, 0], abs=0.005)
    else:
        assert model.probability(model.results(X)).mean() == pytest.approx((Y == "sick").mean(), abs=0.02)


def test_wide_sums_are_mirrored_too():
    flagged = X.assign(rare=((Y == "sick") & (X.index % 20 == 0)).astype(int))
    source = GaussianNB().fit(flagged, Y)
    model = Model.from_estimator(source, flagged, Y, positive="sick")
    assert model.scorer.shape != Model.from_estimator(GaussianNB().fit(X, Y), X).scorer.shape
    chance = model.probability(model.results(flagged, integer=True))
    assert chance == pytest.approx(source.predict_proba(flagged)[:, 0], abs=0.005)


def test_a_positive_label_that_cannot_be_had_is_refused():
    for source, message in [
        (GaussianNB().fit(X, Y), '"ill" cannot be the positive one'),
        (RankLinearClassifier().fit(X, Y.replace("sick", "ill")), "Fit it on y == 'ill'"),
        (GaussianNB().fit(X, X.index % 3), "has 3 classes"),
        (LinearRegression().fit(X, X.index), "estimates a value"),
    ]:
        with pytest.raises(InputError, match=message):
            Model.from_estimator(source, X, positive="ill")


def test_swapped_classes_are_named_first():
    lightgbm_file()
    (warning,) = import_model("model", TABLE, target="disease", classes="well,sick", positive="sick").warnings
    assert warning.startswith("The model's classes look swapped")
    assert '--classes "sick,well"' in warning


def test_every_report_names_the_positive_label():
    chance = lightgbm_file()
    TABLE.to_csv("train.csv", index=False)
    NEW.assign(disease=UNSEEN.disease).to_csv("unseen.csv", index=False)
    for command in [
        "import model train.csv --target disease --positive sick -o m.json --report import.html",
        "evaluate m.json unseen.csv --report evaluate.html",
        "tune m.json unseen.csv --min-recall 0.9 -o tuned.json",
    ]:
        assert 'The positive label is "sick".' in firmfit(command).stdout
        assert firmfit(command, "--json").json["positive"] == ["sick"]
    assert 'The positive label is "sick".' in firmfit("verify m.json unseen.csv --board native").stdout
    for page in "import.html", "evaluate.html":
        assert 'The positive label is "sick".' in html.unescape(Path(page).read_text())
    recall = evaluate("m.json", "unseen.csv").overall.metrics["recall"].value
    assert recall == pytest.approx(recall_score(UNSEEN.disease == "sick", chance >= 0.5))
    UNSEEN.replace("sick", "ill").to_csv("respelt.csv", index=False)
    assert (
        '"sick" in the model, and "ill" in this'
        in firmfit("evaluate m.json respelt.csv --positive ill").stdout
    )


def test_the_rows_that_were_given_are_known_again():
    lightgbm_file()
    TABLE.to_csv("train.csv", index=False)
    model = import_model("model", "train.csv", target="disease", positive="sick").model
    digest = hashlib.sha256(Path("train.csv").read_bytes()).hexdigest()
    assert all(text in header(model) for text in (digest, "were given to import"))
    exported = Model.from_estimator(GaussianNB().fit(X, Y), X, Y)
    for each, word in (model, "imported"), (exported, "exported"):
        for found in evaluate(each, "train.csv"), tune(each, "train.csv", min_recall=0.9):
            (warning,) = found.warnings
            assert warning.endswith(f"the model was {word}. If it was trained on them, they flatter it.")
        assert not evaluate(each, UNSEEN[: len(TABLE)]).warnings


def test_the_header_and_the_report_say_what_rounding_does_to_trees():
    table = pd.DataFrame({"dose": [10, 20] * 20, "y": [0, 1] * 20})
    table.to_csv("rows.csv", index=False)
    fitted = XGBClassifier(n_estimators=1, n_jobs=1).fit(table[["dose"]], table.y)
    fitted.save_model("stump.json")
    firmfit("import stump.json rows.csv -o m.json --report import.html")
    # The split is at 20, so the library sends 19.6 one way, and the device's 20 goes the other.
    jump = float(np.ptp(fitted.predict(pd.DataFrame({"dose": [19.6, 20]}), output_margin=True)))
    model = Model.load("m.json")
    # Each leaf is 0.3 * 10 / (5 + 1) from zero.
    assert model.certificate.rounding == jump == 1
    said = "is rounded across it. The only bound on that is 1,"
    assert said in " ".join(header(model).replace(" * ", " ").split())
    assert said in Path("import.html").read_text()


def test_categories_are_never_rounded():
    wards = pd.DataFrame({"ward": pd.Categorical(["east", "west"] * 20)})
    fitted = XGBClassifier(n_estimators=1, n_jobs=1, enable_categorical=True).fit(wards, [0, 1] * 20)
    assert "Rounding a finer" not in header(Model.from_estimator(fitted, wards))
