"""Exports of each kind of scikit-learn model and step, on synthetic rows. The source gives every expected value."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from firmfit.codegen.header import header
from firmfit.host_tools import verify
from firmfit.trainer import Flag, Model, Schema
from firmfit.trainer.errors import InputError
from support import clinic, pressures, triage

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

TABLES = {"died": clinic, "level": triage, "systolic": pressures}
ABOVE_ZERO = ["age", "sodium", "creatinine"]

LOGISTIC = linear_model.LogisticRegression()
FOREST = ensemble.RandomForestClassifier(4, max_depth=4, random_state=0)
NETWORK = MLPClassifier((8, 4), solver="lbfgs", alpha=1, max_iter=40, random_state=0)
LOG = FunctionTransformer(np.log)
BINS = preprocessing.KBinsDiscretizer(4, encode="onehot-dense")
SPLINE = preprocessing.SplineTransformer(n_knots=3)


@cache
def _rows(target):
    """X and y, and new rows with gaps and an unknown category."""
    X, new = TABLES[target](300), TABLES[target](4000, seed=5).drop(columns=target)
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.03)
    new.loc[:40, "ward"] = "south"
    return X.drop(columns=target), X[target], new


def _pipeline(*last, curve="passthrough", imputer=None):
    numbers = make_pipeline(imputer or SimpleImputer(), curve, StandardScaler())
    text = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer((numbers, ABOVE_ZERO), (text, ["ward", "smoker"])), *last)


def _exported(source, target):
    """The device gives the source's answers on new rows."""
    X, y, new = _rows(target)
    source = clone(source).fit(X, y)
    model = Model.from_estimator(source, X, y)
    results = model.results(new, integer=True)
    kept = ~results.lacking & (results.flags & Flag.OUT_OF_RANGE == 0)
    assert kept.mean() > 0.98
    given, wanted = model.predict(new, integer=True)[kept], source.predict(new)[kept]
    if not is_classifier(source):
        assert np.abs(given - wanted).max() <= model.certificate.error < 0.01 * y.std()
        return model
    assert np.mean(given == wanted) >= 0.999
    if hasattr(source, "predict_proba"):
        assert np.abs(model.probabilities(results) - source.predict_proba(new))[kept].max() <= 0.005
    return model


def _name(value):
    return value if isinstance(value, str) else type(value).__name__


@pytest.mark.parametrize(
    ("last", "target"),
    [
        (LOGISTIC, "level"),
        (linear_model.SGDClassifier(loss="log_loss", random_state=0), "level"),
        (linear_model.SGDClassifier(loss="modified_huber", alpha=0.01, random_state=0), "level"),
        (OneVsRestClassifier(LOGISTIC), "level"),
        (OneVsRestClassifier(FOREST), "level"),
        (GridSearchCV(linear_model.RidgeClassifier(), {"alpha": [1]}, cv=2), "level"),
        (ensemble.RandomForestClassifier(4, random_state=0), "level"),  # whose votes often tie
        (ensemble.GradientBoostingClassifier(n_estimators=3, random_state=0), "level"),
        (ensemble.HistGradientBoostingClassifier(max_iter=3), "level"),
        (GaussianNB(var_smoothing=0.01), "level"),
        (GaussianNB(), "died"),
        (NETWORK, "level"),
        (MLPClassifier((4,), activation="identity", max_iter=20, random_state=0), "died"),
        (linear_model.Lasso(0.5), "systolic"),
        (linear_model.HuberRegressor(), "systolic"),
        (svm.LinearSVR(random_state=0), "systolic"),
        (ensemble.ExtraTreesRegressor(3, max_depth=4, random_state=0), "systolic"),
        (ensemble.GradientBoostingRegressor(n_estimators=5, random_state=0), "systolic"),
        (ensemble.HistGradientBoostingRegressor(max_iter=5), "systolic"),
        (
            TransformedTargetRegressor(
                MLPRegressor(hidden_layer_sizes=(6,), solver="lbfgs", max_iter=20, random_state=0),
                transformer=StandardScaler(),
            ),
            "systolic",
        ),
    ],
    ids=_name,
)
def test_models_of_each_task(last, target):
    _exported(_pipeline(last), target)


@pytest.mark.parametrize(
    ("curve", "last", "target"),
    [
        (preprocessing.PowerTransformer("box-cox"), LOGISTIC, "level"),
        (preprocessing.QuantileTransformer(n_quantiles=20), linear_model.Ridge(), "systolic"),
        (BINS, LOGISTIC, "died"),
        (LOG, GaussianNB(), "died"),
        (SPLINE, NETWORK, "died"),
        (SPLINE, FOREST, "died"),
        (BINS, FOREST, "level"),
        (FunctionTransformer(np.reciprocal), FOREST, "died"),
    ],
    ids=_name,
)
def test_steps_that_act_on_one_column_at_a_time(curve, last, target):
    _exported(_pipeline(last, curve=curve), target)


@pytest.mark.parametrize("last", [LOGISTIC, NETWORK], ids=_name)
def test_pca_after_a_logarithm(last):
    _exported(_pipeline(PCA(4, whiten=True), last, curve=LOG), "died")


def test_a_deep_network_over_long_tails_gets_activations_that_keep_its_probabilities():
    random = np.random.default_rng(0)
    X = random.lognormal(0, 1.3, (600, 8)).round(2)
    y = np.digitize(X[:, 0] - X[:, 1], [-0.5, 0.5])
    network = MLPClassifier((48, 24, 12), learning_rate_init=0.02, max_iter=25, random_state=0)
    source = make_pipeline(StandardScaler(), network).fit(X, y)
    model = Model.from_estimator(source, X)
    errors = model.probabilities(model.results(X, integer=True)) - source.predict_proba(X)
    assert np.abs(errors).max() <= 0.005


def test_a_network_with_a_gap_indicator_passes_verify():
    model = _exported(_pipeline(NETWORK, imputer=SimpleImputer(add_indicator=True)), "level")
    assert verify(model, board="native").passed


@pytest.mark.parametrize(
    ("method", "inner", "has_folds", "target"),
    [
        ("sigmoid", svm.LinearSVC(), True, "died"),
        ("sigmoid", svm.LinearSVC(), True, "level"),
        ("sigmoid", FOREST, False, "level"),
        ("sigmoid", NETWORK, True, "level"),
        ("isotonic", FOREST, True, "died"),
        ("isotonic", GaussianNB(), False, "died"),
        ("isotonic", LOGISTIC, True, "level"),
        ("temperature", LOGISTIC, False, "died"),
        ("temperature", NETWORK, True, "level"),
        ("temperature", FOREST, False, "level"),
    ],
    ids=_name,
)
def test_calibrations(method, inner, has_folds, target):
    _exported(CalibratedClassifierCV(_pipeline(inner), method=method, ensemble=has_folds, cv=2), target)


def test_a_threshold_on_calibrated_folds_passes_verify():
    calibrated = CalibratedClassifierCV(svm.LinearSVC(), method="isotonic", cv=2)
    model = _exported(FixedThresholdClassifier(_pipeline(calibrated), threshold=0.31), "died")
    assert verify(model, board="native", optimize="size").passed


def test_a_probability_of_exactly_a_half_is_negative():
    X = np.arange(8.0)[:, np.newaxis]
    frozen = FrozenEstimator(clone(LOGISTIC).fit(X, X[:, 0] > 3))
    y = np.array([0, 0, 1, 1, 0, 0, 1, 1], dtype=bool)
    source = CalibratedClassifierCV(frozen, method="isotonic", cv=2).fit(X, y)
    assert list(source.predict_proba(X)[2:6, 1]) == [0.5] * 4
    assert list(Model.from_estimator(source, X).predict(X, integer=True)) == [False] * 6 + [True] * 2


@pytest.mark.parametrize("decimals", [2, 5])
def test_e_holds_against_the_source_at_every_position(decimals, tmp_path):
    """With five decimals, the grid is too fine for the export to try every position."""
    random = np.random.default_rng(0)
    X = random.lognormal(0, 0.4, (200, 1)).round(decimals)
    source = make_pipeline(LOG, clone(LOGISTIC)).fit(X, random.logistic(size=200) < 4 * np.log(X[:, 0]))
    Model.from_estimator(source, X).save(tmp_path / "model.json")
    model = Model.load(tmp_path / "model.json")
    (input,) = model.inputs
    everywhere = input.value_at(np.arange(input.span + 1))[:, np.newaxis]
    given = model.results(everywhere, integer=True).score * model.score_step
    error = np.abs(given - source.decision_function(everywhere)).max()
    assert model.certificate.error - model.approximation < error <= model.certificate.error < 0.01
    assert f"{model.approximation:.3g} of E" in header(model)


def test_the_range_ends_where_a_step_gives_no_number():
    X = pd.DataFrame({"balance": [-3, -2, 0, 4, 9, 12]})
    source = make_pipeline(FunctionTransformer(lambda X: np.log(X + 5)), clone(LOGISTIC)).fit(
        X, X.balance > 2
    )
    assert Model.from_estimator(source, X).inputs[0].bounds[0] == -4
    with pytest.raises(InputError, match=r'"balance".*only from -4 to 20'):
        Model.from_estimator(source, X, schema=Schema(columns={"balance": {"range": [-10, 20]}}))


@pytest.mark.parametrize("last", [LOGISTIC, FOREST], ids=_name)
def test_a_row_at_the_edge_of_a_bin_stays_in_it_when_it_is_rounded(last):
    X = np.random.default_rng(0).normal(size=(101, 1))
    bins = preprocessing.KBinsDiscretizer(10, encode="onehot-dense")
    source = make_pipeline(bins, clone(last)).fit(X, np.sin(5 * X[:, 0]) > 0)
    assert np.isin(bins.bin_edges_[0], X).all()
    model = Model.from_estimator(source, X)
    assert model.probabilities(model.results(X, integer=True)) == pytest.approx(
        source.predict_proba(X), abs=0.005
    )


def test_a_function_of_named_columns_and_gaps_that_the_source_cannot_take():
    X, y, _ = _rows("died")
    X = X[ABOVE_ZERO]
    added = FunctionTransformer(lambda X: X.assign(root=np.sqrt(X.age)).drop(columns="creatinine"))
    source = make_pipeline(added, clone(LOGISTIC)).fit(X.dropna(), y[X.dropna().index])
    model = Model.from_estimator(source, X)
    assert [input.name for input in model.inputs] == ["age", "sodium"]
    assert model.results(X).score == pytest.approx(source.decision_function(X.fillna(X.median())), abs=0.005)


def test_classes_have_no_probabilities_unless_labels_calibrate_them():
    X, y, _ = _rows("level")
    source = _pipeline(svm.LinearSVC()).fit(X, y)
    without, calibrated = Model.from_estimator(source, X), Model.from_estimator(source, X, y)
    assert np.isnan(without.probabilities(without.results(X, integer=True))).all()
    means = calibrated.probabilities(calibrated.results(X)).mean(axis=0)
    assert means == pytest.approx(y.value_counts(normalize=True)[source.classes_].to_numpy(), abs=0.01)
    with pytest.raises(InputError, match="row 1 of y is none of the classes"):
        Model.from_estimator(source, X, y.str.upper())


def test_the_schema_gives_a_value_its_unit_and_step():
    X, y, _ = _rows("systolic")
    schema = Schema(columns={"systolic": {"unit": "mmHg", "resolution": 0.1}})
    model = Model.from_estimator(_pipeline(linear_model.Ridge()).fit(X, y), X, y, schema=schema)
    assert 'Estimates: "systolic", in steps of 0.1 mmHg' in header(model)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([preprocessing.PolynomialFeatures(), LOGISTIC], r'"polynomialfeatures".*several columns'),
        ([KNNImputer(), LOGISTIC], r'"knnimputer".*several columns'),
        ([FunctionTransformer(lambda X: X - X.mean(axis=0)), LOGISTIC], "several columns or rows"),
        ([PCA(), preprocessing.Binarizer(), LOGISTIC], r'"binarizer".*cannot follow "pca"'),
        ([PCA(), GaussianNB()], '"pca" mixes columns'),
        ([MLPClassifier((2,), activation="tanh", max_iter=1)], 'tanh.*activation="relu"'),
        ([BernoulliNB()], r'"bernoullinb".*is not supported.*logistic regression'),
        ([linear_model.PoissonRegressor()], "log link"),
        ([TransformedTargetRegressor(func=np.log1p, inverse_func=np.expm1)], "bends its target"),
    ],
)
def test_refusals_name_the_step_and_the_cause(steps, cause):
    X = np.random.default_rng(0).random((30, 2))
    with pytest.raises(InputError, match=cause):
        Model.from_estimator(clone(make_pipeline(*steps)).fit(X, np.arange(30) % 2), X)


def test_several_targets_and_unsuitable_rows_are_refused():
    X = np.random.default_rng(0).random((30, 2))
    with pytest.raises(InputError, match="several targets"):
        Model.from_estimator(linear_model.Ridge().fit(X, X), X)
    with pytest.raises(InputError, match=r"cannot take X.*1 features"):
        Model.from_estimator(DecisionTreeClassifier().fit(X, X[:, 0] > 0.5), X[:, :1])


def _with_constant_flags(rows, seed, classes):
    """Each class never has one of the flags, and the first never gets a dose."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    X = pd.DataFrame({f"flag{own}": (random.random(rows) < 0.3) * (y != own) * 1 for own in range(classes)})
    X["dose"] = (y > 0) * (random.random(rows) < 0.3) * random.uniform(1, 900, rows).round(2)
    return X.assign(pulse=random.normal(70 + 5 * y, 8).round(1)), y


@pytest.mark.parametrize("classes", [2, 3])
def test_naive_bayes_with_columns_that_are_constant_in_a_class(classes, tmp_path):
    """Shuffled columns give rows that every class rules out, and then differences between billions decide."""
    X, y = _with_constant_flags(300, 0, classes)
    source = make_pipeline(StandardScaler(), GaussianNB()).fit(X, y)
    Model.from_estimator(source, X, y).save(tmp_path / "model.json")
    model = Model.load(tmp_path / "model.json")
    new = X.apply(np.random.default_rng(1).permutation)
    likelihoods = source[-1].predict_joint_log_proba(source[0].transform(new))
    assert (likelihoods.max(axis=1) < -1e8).any()
    results = model.results(new, integer=True)
    assert (model.predict(new, integer=True) == source.predict(new)).all()
    assert model.probabilities(results) == pytest.approx(source.predict_proba(new), abs=0.005)
    if classes == 2:
        given, wanted = results.score, likelihoods[:, 1] - likelihoods[:, 0]
    else:
        given, wanted = results.class_scores, likelihoods - likelihoods.max(axis=1, keepdims=True)
    assert np.abs(given * model.score_step - wanted.clip(-1024, 1024)).max() <= model.certificate.error < 0.01
    assert verify(model, new, board="native").passed
    assert "cut off at 67108864" in header(model)
