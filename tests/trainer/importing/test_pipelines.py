"""Exports of scikit-learn pipelines for two classes, on synthetic rows. The source gives every expected value."""

from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

from firmfit.host_tools import connect, verify
from firmfit.trainer import Label, Model, Schema
from firmfit.trainer.errors import CheckError, InputError
from support import clinic

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

LOGISTIC = linear_model.LogisticRegression(max_iter=2000)
LINEAR_KERNEL = svm.SVC(kernel="linear", max_iter=2000)
FOREST = ensemble.RandomForestClassifier(6, random_state=0)
TAKING_GAPS = [
    DecisionTreeClassifier(random_state=0),
    FOREST,
    ensemble.ExtraTreesClassifier(4, max_depth=6, random_state=0),
    ensemble.HistGradientBoostingClassifier(max_iter=8),
]
CLASSIFIERS = [
    LOGISTIC,
    linear_model.SGDClassifier(loss="modified_huber", random_state=0),
    linear_model.RidgeClassifier(),
    svm.LinearSVC(),
    LINEAR_KERNEL,
    LinearDiscriminantAnalysis(),
    ensemble.GradientBoostingClassifier(n_estimators=8, random_state=0),
    *TAKING_GAPS,
]
SCALERS = [
    "passthrough",
    preprocessing.StandardScaler(),
    preprocessing.MinMaxScaler(),
    preprocessing.MinMaxScaler((-1, 2), clip=True),
    preprocessing.MaxAbsScaler(),
    preprocessing.RobustScaler(),
]
IMPUTERS = [
    SimpleImputer(),
    SimpleImputer(strategy="median", add_indicator=True),
    SimpleImputer(strategy="constant"),
]
ENCODERS = [
    preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    preprocessing.OneHotEncoder(
        drop="if_binary", max_categories=2, handle_unknown="infrequent_if_exist", sparse_output=False
    ),
    preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
]
SELECTORS = ["passthrough", SelectKBest(k=4), VarianceThreshold()]


def _data(rows=200, seed=0):
    X = clinic(rows, seed)
    return X, X.pop("died")


def _agrees(model, source, X):
    """Equal labels wherever the device answers, but for rows within the bound of the threshold."""
    floats, integers = model.results(X), model.results(X, integer=True)
    positive = source.predict(X) == source.classes_[1]
    answered = integers.label != Label.NO_RESULT
    clear = answered & (np.abs(floats.score - model.head.threshold) > model.certificate.error)
    assert clear.mean() > 0.7
    assert np.array_equal((integers.label == Label.POSITIVE)[clear], positive[clear])
    if hasattr(source, "predict_proba"):
        assert model.probability(floats)[answered] == pytest.approx(
            source.predict_proba(X)[answered, 1], abs=1e-5
        )


def _random_pipelines():
    """Three for each classifier, in which it meets every imputer, encoder and selector."""
    random = Random(0)
    for classifier in CLASSIFIERS:
        steps = [random.sample(kind, 3) for kind in (SCALERS, IMPUTERS, ENCODERS, SELECTORS)]
        for own in zip(*steps, strict=True):
            yield pytest.param(classifier, *own, random.randrange(100), id=type(classifier).__name__)


@pytest.mark.parametrize(
    ("classifier", "scaler", "imputer", "encoder", "selector", "seed"), list(_random_pipelines())
)
def test_random_pipelines(classifier, scaler, imputer, encoder, selector, seed):
    branches = [
        (
            "numbers",
            Pipeline([("fill", imputer), ("scale", scaler)]),
            make_column_selector(dtype_include="number"),
        ),
        ("text", make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), ["ward", "smoker"]),
    ]
    X, y = _data(seed=seed)
    source = clone(
        Pipeline([("columns", ColumnTransformer(branches)), ("select", selector), ("last", classifier)])
    ).fit(X, y)
    new = _data(seed=seed + 100)[0]
    new.loc[:9, "ward"], new.loc[10:19, "ward"], new.loc[20:29, "creatinine"] = "south", np.nan, np.nan
    _agrees(Model.from_estimator(source, X), source, new)


@pytest.mark.parametrize("classifier", TAKING_GAPS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_representable_value_and_the_trees_own_gaps(classifier, dtype):
    random = np.random.default_rng(0)
    X = random.normal(3, 1, (300, 3)).round(2).astype(dtype)
    y = random.logistic(size=300) < 3 * np.sin(3 * X[:, 0]) + X[:, 1] - 3
    X[::9, 0] = np.nan
    source = make_pipeline(preprocessing.StandardScaler(), clone(classifier)).fit(X, y)
    every_value_and_a_gap = [*(np.arange(1, 703) / 100), np.nan]
    asked = np.resize(X, (len(every_value_and_a_gap), 3))
    asked[:, 0] = every_value_and_a_gap
    asked[::50, 1] = np.nan  # in a column that had no gaps in training
    _agrees(Model.from_estimator(source, X), source, asked)


def test_histogram_boostings_own_categories():
    X, y = _data(400)
    X = X.astype({"ward": "category", "smoker": "category"})
    source = ensemble.HistGradientBoostingClassifier(max_iter=10).fit(X, y)
    model, new = Model.from_estimator(source, X), _data(seed=1)[0]
    new.loc[:9, "ward"] = "south"
    _agrees(model, source, new)
    assert verify(model, new, board="native", optimize="size").passed


def test_an_imputers_missing_code_reaches_the_device():
    X = pd.DataFrame({"pressure": [0, 80, 90, 120, 130, 0], "age": [30, 40, 50, 60, 70, 80]})
    source = make_pipeline(SimpleImputer(missing_values=0), linear_model.LogisticRegression()).fit(
        X, [0, 0, 0, 1, 1, 1]
    )
    model = Model.from_estimator(source, X)
    assert model.inputs[0].missing_codes == (0,)
    _agrees(model, source, X)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: GridSearchCV(inner, {}, cv=2),
        lambda inner: FixedThresholdClassifier(inner, threshold=0.3),
        lambda inner: FixedThresholdClassifier(inner, threshold=0.3, pos_label=0),
        lambda inner: TunedThresholdClassifierCV(inner, cv=2),
    ],
)
@pytest.mark.parametrize("classifier", [LOGISTIC, ensemble.RandomForestClassifier(10, random_state=0)])
def test_searches_and_threshold_classifiers(wrap, classifier):
    X, y = _data()
    X = X[["age", "creatinine"]]
    source = wrap(make_pipeline(preprocessing.StandardScaler(), classifier)).fit(X, y)
    assert list(Model.from_estimator(source, X).predict(X, integer=True)) == list(source.predict(X))


@pytest.mark.parametrize(("X", "y"), [([[1], [2]], [0, 1]), ([[0.1], [0.2], [0.8], [0.9]], [0, 0, 1, 1])])
def test_the_smallest_trees_on_the_device(X, y):
    with connect(Model.from_estimator(DecisionTreeClassifier().fit(X, y), X)) as device:
        assert list(device.results(X).label - 1) == y


@pytest.mark.parametrize(
    ("leaves", "label"), [((0.4, 0.4, 0.9), 1), ((0.25, 0.5, 0.75), 0), ((0.1, 0.7, 0.7), 0)]
)
def test_forests_average_probabilities_and_a_tie_is_negative(leaves, label):
    X = [[1], [2], [3], [4]]
    forest = ensemble.RandomForestClassifier(3, bootstrap=False).fit(X, [0, 0, 1, 1])
    for tree, leaf in zip(forest.estimators_, leaves, strict=True):
        tree.tree_.value[2] = [1 - leaf, leaf]
    model = Model.from_estimator(forest, X)
    assert model.predict([[4]])[0] == model.predict([[4]], integer=True)[0] == label


# Optimising the unrolled form of the largest tree would take the compiler minutes.
@pytest.mark.parametrize(
    ("leaves", "optimize"), [*product([128, 129, 257], ["speed", "size"]), (16_385, "size")]
)
def test_indices_widen_with_the_tree(leaves, optimize):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 1000, (4 * leaves, 2)), random.integers(0, 2, 4 * leaves)
    source = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y)
    assert source.tree_.node_count == 2 * leaves - 1
    with connect(Model.from_estimator(source, X), board="native", optimize=optimize) as device:
        assert np.array_equal(device.results(X).label - 1, source.predict(X))


def test_a_margin_has_no_probability_unless_labels_calibrate_it():
    X, y = _data()
    X = X[["age", "creatinine"]]
    source = svm.LinearSVC().fit(X, y)
    without, calibrated = Model.from_estimator(source, X), Model.from_estimator(source, X, y)
    assert np.isnan(without.probability(without.results(X))).all()
    assert calibrated.probability(calibrated.results(X)).mean() == pytest.approx(y.mean(), abs=0.01)
    assert verify(without, board="native").passed


@pytest.mark.parametrize(
    ("source", "classes", "cause"),
    [
        (make_pipeline(PCA(), DecisionTreeClassifier()), 2, '"pca" mixes columns'),
        (make_pipeline(svm.SVC()), 2, r'"svc" \(SVC\) is not supported.*linear SVM'),
        (svm.SVC(kernel="linear"), 3, "each pair of classes.*LinearSVC"),
        (DecisionTreeClassifier(min_samples_split=99), 2, "same score"),
    ],
)
def test_what_is_unsupported_is_refused_by_name(source, classes, cause):
    X = np.random.default_rng(0).random((30, 2))
    with pytest.raises(InputError, match=cause):
        Model.from_estimator(source.fit(X, np.arange(30) % classes), X)
    with pytest.raises(InputError, match="not a fitted"):
        Model.from_estimator(clone(source), X)


def test_an_export_that_disagrees_fails():
    X, y = _data()
    X = X[["age", "creatinine"]]
    with pytest.raises(CheckError, match="disagrees"):
        Model.from_estimator(
            svm.LinearSVC().fit(X, y), X, schema=Schema(columns={"age": {"range": [50, 60]}})
        )


@pytest.mark.parametrize("fitted_as", [bool, int])
def test_a_flag_is_the_same_as_a_truth_value_or_as_a_number(fitted_as):
    X, y = _data()
    X = X[["age", "creatinine"]].assign(smoker=X.smoker == "Yes")
    source = linear_model.LogisticRegression().fit(X.astype({"smoker": fitted_as}), y)
    model = Model.from_estimator(source, X.astype({"smoker": fitted_as}))
    for asked_as in bool, int:
        assert model.results(X.astype({"smoker": asked_as})).score == pytest.approx(
            source.decision_function(X)
        )


def _wards(encoder, classifier, ward, rows):
    """A pipeline, and the text that it was fitted to, in which `rows` have this ward."""
    X, y = _data()
    X = X[["ward", "smoker"]].astype(object)
    X.loc[rows, "ward"] = ward
    return make_pipeline(SimpleImputer(strategy="most_frequent"), encoder, clone(classifier)).fit(X, y), X


def test_none_as_a_gap():
    source, X = _wards(preprocessing.OneHotEncoder(), LOGISTIC, None, rows=slice(30))
    _agrees(Model.from_estimator(source, X), source, X)


@pytest.mark.parametrize("classifier", [LOGISTIC, FOREST])
def test_a_text_that_one_row_has_is_not_named_or_the_export_is_refused(classifier):
    source, X = _wards(preprocessing.OneHotEncoder(), classifier, "Quagga", rows=40)
    with pytest.raises(InputError, match=r'"ward" that only one row.*min_frequency=2') as refusal:
        Model.from_estimator(source, X)
    assert "Quagga" not in str(refusal.value)
    with pytest.raises(InputError, match="give all the rows"):
        Model.from_estimator(source, X.drop(index=40))
    pooling = preprocessing.OneHotEncoder(min_frequency=2, handle_unknown="infrequent_if_exist")
    source, X = _wards(pooling, classifier, "Quagga", rows=40)
    model = Model.from_estimator(source, X)
    assert "Quagga" not in model.model_dump_json()
    assert "Quagga" not in Model.from_estimator(source, X.drop(index=40)).model_dump_json()
    _agrees(model, source, X)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("kind", [svm.SVC, svm.NuSVC])
def test_an_svcs_own_probabilities_are_kept(kind):
    X, y = _data(400)
    X = X[["age", "creatinine"]]
    svc = kind(kernel="linear", probability=True, random_state=0)
    source = make_pipeline(preprocessing.StandardScaler(), svc).fit(X, y)
    for labels in None, y[::-1]:  # wrong labels would show, if they were used to calibrate it
        model = Model.from_estimator(source, X, labels)
        assert model.probability(model.results(X)) == pytest.approx(source.predict_proba(X)[:, 1], abs=0.005)


@pytest.mark.parametrize("classifier", [LOGISTIC, LINEAR_KERNEL, FOREST])
def test_a_sparse_x(classifier):
    X, y = _data()
    dense = X[["age", "creatinine", "balance"]].clip(lower=0).to_numpy()
    source = make_pipeline(preprocessing.MaxAbsScaler(), clone(classifier)).fit(csr_array(dense), y)
    _agrees(Model.from_estimator(source, csr_array(dense)), source, dense)


@pytest.mark.parametrize("classifier", [LOGISTIC, FOREST])
def test_steps_that_work_in_place_leave_x_alone(classifier):
    X, y = _data()
    X = X[["age", "sodium", "creatinine"]].to_numpy(copy=True)
    steps = SimpleImputer(copy=False), preprocessing.StandardScaler(copy=False), clone(classifier)
    source, before = make_pipeline(*steps).fit(X.copy(), y), X.copy()
    model = Model.from_estimator(source, X)
    np.testing.assert_equal(X, before)
    assert list(model.predict(X, integer=True)) == list(source.predict(X.copy()))


def test_a_step_too_coarse_for_the_sources_labels_is_refused_by_its_column():
    X, y = _data()
    X = X[["age", "creatinine"]]
    forest = ensemble.RandomForestClassifier(10, max_depth=4, random_state=0)
    coarse = Schema(columns={"creatinine": {"resolution": 1}})
    with pytest.raises(InputError, match=r'"creatinine" is rounded to steps of 1\. .*finer resolution'):
        Model.from_estimator(forest.fit(X, y), X, schema=coarse)
    X.loc[:1, "creatinine"] = [999_999_999, 0]
    with pytest.raises(InputError, match=r'"creatinine" is rounded to steps of 1.*impossible value'):
        Model.from_estimator(forest.fit(X, y), X)
