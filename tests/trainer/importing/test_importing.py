"""Exports of scikit-learn pipelines. The source estimator gives every expected value."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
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
from firmfit.trainer import Label, Model, Schema, from_coefficients, from_owod, from_owod_weights
from firmfit.trainer.errors import CheckError, InputError
from support import clinic

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

CLASSIFIERS = [
    linear_model.LogisticRegression(max_iter=2000),
    linear_model.SGDClassifier(loss="modified_huber", random_state=0),
    linear_model.RidgeClassifier(),
    svm.LinearSVC(),
    svm.SVC(kernel="linear", max_iter=2000),
    LinearDiscriminantAnalysis(),
    DecisionTreeClassifier(random_state=0),
    ensemble.RandomForestClassifier(6, random_state=0),
    ensemble.ExtraTreesClassifier(4, max_depth=6, random_state=0),
    ensemble.GradientBoostingClassifier(n_estimators=8, random_state=0),
    ensemble.HistGradientBoostingClassifier(max_iter=8),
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
    floats, integers, positive = (
        model.results(X),
        model.results(X, integer=True),
        source.predict(X) == source.classes_[1],
    )
    answered = integers.label != Label.NO_RESULT
    clear = answered & (np.abs(floats.score - model.head.threshold) > model.certificate.error)
    assert clear.mean() > 0.7
    assert np.array_equal((integers.label == Label.POSITIVE)[clear], positive[clear])
    if hasattr(source, "predict_proba"):
        assert model.probability(floats)[answered] == pytest.approx(
            source.predict_proba(X)[answered, 1], abs=1e-5
        )


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda classifier: type(classifier).__name__)
@settings(max_examples=4)
@given(*map(st.sampled_from, (SCALERS, IMPUTERS, ENCODERS, SELECTORS)), st.integers(0, 99))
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


@pytest.mark.parametrize(
    "classifier", [c for c in CLASSIFIERS[6:] if type(c) is not ensemble.GradientBoostingClassifier]
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_representable_value_and_the_trees_own_gaps(classifier, dtype):
    random = np.random.default_rng(0)
    X = random.normal(3, 1, (300, 3)).round(2).astype(dtype)
    y = random.logistic(size=300) < 3 * np.sin(3 * X[:, 0]) + X[:, 1] - 3
    X[::9, 0] = np.nan
    source = make_pipeline(preprocessing.StandardScaler(), clone(classifier)).fit(X, y)
    asked = np.resize(X, (703, 3))
    asked[:, 0], asked[::50, 1] = [*(np.arange(1, 703) / 100), np.nan], np.nan
    _agrees(Model.from_estimator(source, X), source, asked[:-1])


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
@pytest.mark.parametrize("classifier", [CLASSIFIERS[0], ensemble.RandomForestClassifier(10, random_state=0)])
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


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("leaves", [128, 129, 257, 16_385])
def test_indices_widen_with_the_tree(leaves, optimize):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 1000, (4 * leaves, 2)), random.integers(0, 2, 4 * leaves)
    source = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y)
    assert source.tree_.node_count == 2 * leaves - 1
    # Optimising the unrolled form of the largest tree would take the compiler minutes.
    with connect(
        Model.from_estimator(source, X), board="native", optimize="size" if leaves > 999 else optimize
    ) as device:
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


def test_bare_parameters_by_hand():
    X = pd.DataFrame({"a": [0, 10, 4], "b": [0, 10, 10], "c": [0, 10, 6], "sex": ["f", "m", "m"]})
    linear = from_coefficients(X, {"a": 0.5, "sex": {"m": 2, "F": -1}}, -3, labels=("well", "ill"))
    assert linear.results(X).score == pytest.approx([-4, 4, 1])
    assert list(linear.predict(X, integer=True)) == ["well", "ill", "ill"]
    weighted = from_owod_weights(X, {"a": 6, "b": 5}, {"a": 10, "b": 15}, {"a": (1, 3), "b": 2}, bias=2)
    assert weighted.results(X).score == pytest.approx([2 - 1 - 1, 2 - 3 - 1, 2 - 0.5 - 1])
    # The terms of the last record are 0, 0 and g(1/2) / 2 = H(1/3) / 4, so the score is (0.5 * 3 - 1) times that.
    published = from_owod(X, dict.fromkeys("abc", 4) | {"b": 10}, dict.fromkeys("abc", 8), cutoff=0.5)
    assert published.results(X).score[2] == pytest.approx(0.5 * 0.918296 / 4, abs=1e-6)


def test_bare_parameters_as_other_libraries_hold_them():
    X = pd.DataFrame({"a": [0, 4], "b": [1, 3]})
    linear = from_coefficients(X, pd.Series({"b": 2.0, "a": 0.5}), np.array([-3.0]))
    assert linear.results(X).score == pytest.approx([2 - 3, 6 + 2 - 3])
    weighted = from_owod_weights(X, pd.Series({"a": 4}), pd.Series({"a": 8}), pd.Series({"a": 3}), bias=1)
    assert weighted.results(X).score == pytest.approx([1 - 3, 1])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda X: from_coefficients(X, np.array([1.0]), 0), "by the names of their columns"),
        (lambda X: from_coefficients(X, {}, 0), "by the names of their columns"),
        (lambda X: from_coefficients(X, {"a": np.nan}, 0), '"a" must be a finite number, not nan'),
        (lambda X: from_coefficients(X, {"a": 1}, 0, labels=(1, 1)), "negative one and then the positive"),
        (lambda X: from_owod(X, {"a": 1}, {"a": 2}, 56), "from 0 to 1"),
        (lambda X: from_owod_weights(X, {"a": 1}, {"a": 2}, {"a": (1, 2, 3)}, 0), 'weight of "a"'),
        (lambda X: Model.from_estimator(svm.LinearSVC().fit(X, [0, 1]), "rows.csv"), "not a file"),
    ],
)
def test_unusable_parameters_are_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make(pd.DataFrame({"a": [0, 4]}))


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


def _wards(encoder, classifier, **changes):
    X, y = _data()
    X = X[["ward", "smoker"]].astype(object)
    for ward, rows in changes.items():
        X.loc[rows, "ward"] = None if ward == "gap" else ward
    return make_pipeline(SimpleImputer(strategy="most_frequent"), encoder, classifier).fit(X, y), X


def test_none_as_a_gap():
    source, X = _wards(preprocessing.OneHotEncoder(), linear_model.LogisticRegression(), gap=slice(30))
    _agrees(Model.from_estimator(source, X), source, X)


@pytest.mark.parametrize("classifier", [CLASSIFIERS[0], CLASSIFIERS[7]])
def test_a_text_that_one_row_has_is_not_named_or_the_export_is_refused(classifier):
    source, X = _wards(preprocessing.OneHotEncoder(), clone(classifier), Quagga=40)
    with pytest.raises(InputError, match=r'"ward" that only one row.*min_frequency=2') as refusal:
        Model.from_estimator(source, X)
    assert "Quagga" not in str(refusal.value)
    with pytest.raises(InputError, match="give all the rows"):
        Model.from_estimator(source, X.drop(index=40))
    pooling = preprocessing.OneHotEncoder(min_frequency=2, handle_unknown="infrequent_if_exist")
    source, X = _wards(pooling, clone(classifier), Quagga=40)
    model = Model.from_estimator(source, X)
    assert (
        "Quagga"
        not in model.model_dump_json() + Model.from_estimator(source, X.drop(index=40)).model_dump_json()
    )
    _agrees(model, source, X)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("kind", [svm.SVC, svm.NuSVC])
def test_an_svcs_own_probabilities_are_kept(kind):
    X, y = _data(400)
    X = X[["age", "creatinine"]]
    svc = kind(kernel="linear", probability=True, random_state=0)
    source = make_pipeline(preprocessing.StandardScaler(), svc).fit(X, y)
    for labels in None, y[::-1]:
        model = Model.from_estimator(source, X, labels)
        assert model.probability(model.results(X)) == pytest.approx(source.predict_proba(X)[:, 1], abs=0.005)


@pytest.mark.parametrize("classifier", [CLASSIFIERS[0], CLASSIFIERS[4], CLASSIFIERS[7]])
def test_a_sparse_x(classifier):
    X, y = _data()
    dense = X[["age", "creatinine", "balance"]].clip(lower=0).to_numpy()
    source = make_pipeline(preprocessing.MaxAbsScaler(), clone(classifier)).fit(csr_array(dense), y)
    _agrees(Model.from_estimator(source, csr_array(dense)), source, dense)


@pytest.mark.parametrize("classifier", [CLASSIFIERS[0], CLASSIFIERS[7]])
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
