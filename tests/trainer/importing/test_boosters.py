"""XGBoost and LightGBM, as objects and as files, against their own predictions."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.sparse import csr_matrix
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

from firmfit.host_tools import verify
from firmfit.trainer import Model, import_model
from firmfit.trainer.errors import InputError
from support import clinic, pressures, triage

NUMBERS = ["age", "sodium", "creatinine", "fluid balance"]
XGB = {"n_estimators": 8, "max_depth": 4, "n_jobs": 1, "enable_categorical": True}
LGB = {"n_estimators": 8, "num_leaves": 12, "n_jobs": 1, "verbose": -1, "min_data_per_group": 5}


def patients(rows, seed):
    """With categories as texts, as numbers and in an order."""
    X = clinic(rows, seed).drop(columns="died").rename(columns={"balance": "fluid balance"})
    X["smoker"] = pd.Categorical(X.smoker, ["Yes", "No"], ordered=True)
    X["dose"] = pd.Categorical(np.random.default_rng(seed).choice([5, 10, 20], rows))
    return X.astype({"ward": "category"})


def with_gaps(X, columns):
    """Most rows lose one of these cells, and none loses two."""
    chosen = np.random.default_rng(2).integers(len(columns) + 1, size=len(X))
    return X.assign(**{name: X[name].mask(chosen == at) for at, name in enumerate(columns)})


X = patients(600, 0)
X["ward"] = X.ward.mask(X.index % 20 == 0)
UNSEEN = with_gaps(patients(2000, 1), X.columns)
UNSEEN[NUMBERS] = UNSEEN[NUMBERS].clip(X[NUMBERS].min(), X[NUMBERS].max(), axis=1)
DIED = (clinic(600).died | (X.dose == 10)).astype(int)
LEVEL = triage(600).level.astype("category").cat.codes
SYSTOLIC = pressures(600).systolic + 9 * (X.dose == 10)


def assert_same_answers(model, source, rows=UNSEEN, given=None):
    """`given` is the same rows as the source must have them."""
    given = rows if given is None else given
    results, answers = model.results(rows, integer=True), model.predict(rows, integer=True)
    wanted = source.predict(given)
    if is_classifier(source):
        assert len(set(wanted)) > 1
        assert np.mean(answers == wanted) >= 0.999
        assert np.abs(model.probabilities(results) - source.predict_proba(given)).max() < 0.005
    else:
        assert np.abs(answers - wanted).max() <= model.certificate.error + 1e-4 < 0.02 * wanted.std()


def saved(source, folder, name=None):
    if isinstance(source, xgboost.XGBModel):
        source.save_model(path := folder / (name or "model.json"))
    else:
        source.booster_.save_model(path := folder / "model.txt")
    return path


def as_csv(rows, folder):
    rows.to_csv(folder / "rows.csv", index=False)
    return folder / "rows.csv"


SOURCES = {
    "xgboost binary": (XGBClassifier(**XGB, base_score=0.2), DIED),
    "xgboost classes": (XGBClassifier(**XGB), LEVEL),
    "xgboost softmax": (XGBClassifier(**XGB, objective="multi:softmax", max_cat_to_onehot=1), LEVEL),
    "xgboost value": (XGBRegressor(**XGB), SYSTOLIC),
    "xgboost dart": (XGBClassifier(**XGB, booster="dart", rate_drop=0.5), LEVEL),
    "xgboost forest": (XGBRFClassifier(**XGB | {"n_estimators": 20}), DIED),
    "lightgbm binary": (LGBMClassifier(**LGB, sigmoid=2.5), DIED),
    "lightgbm classes": (LGBMClassifier(**LGB), LEVEL),
    "lightgbm two of multiclass": (LGBMClassifier(**LGB, objective="multiclass", num_class=2), DIED),
    "lightgbm value": (LGBMRegressor(**LGB, objective="quantile", learning_rate=0.5), SYSTOLIC),
    "lightgbm dart": (LGBMClassifier(**LGB, boosting_type="dart", drop_rate=0.5, use_missing=False), DIED),
    "lightgbm forest": (LGBMClassifier(**LGB, boosting_type="rf", subsample=0.6, subsample_freq=1), LEVEL),
}


@pytest.mark.parametrize("name", SOURCES)
def test_an_object_and_its_file_answer_as_the_library(name, tmp_path):
    source, y = SOURCES[name]
    source.fit(X, y)
    shuffled = X.iloc[:, ::-1].assign(other=1)
    model = Model.from_estimator(source, shuffled)
    assert_same_answers(model, source)
    path = saved(source, tmp_path, "model.ubj" if y is LEVEL else None)
    assert import_model(path, as_csv(shuffled, tmp_path)).model.fingerprint == model.fingerprint
    if name in ("xgboost classes", "lightgbm binary"):
        assert verify(model, UNSEEN, board="native").passed


@pytest.mark.parametrize(
    ("source", "y"),
    [
        (XGBClassifier(**XGB, multi_strategy="multi_output_tree"), LEVEL),
        (XGBRegressor(n_estimators=8, n_jobs=1, tree_method="exact", gamma=200), SYSTOLIC),
        (XGBClassifier(**XGB, objective="reg:logistic"), DIED),
        (LGBMClassifier(**LGB), DIED.map({0: "well", 1: "died"})),
    ],
    ids=["a value per class in each leaf", "pruned", "reg:logistic", "text labels"],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_arrays(source, y):
    rows = X[NUMBERS].to_numpy()
    assert_same_answers(Model.from_estimator(source.fit(rows, y), rows), source, UNSEEN[NUMBERS].to_numpy())


@pytest.mark.parametrize("last", [XGBClassifier(**XGB), LGBMClassifier(**LGB)], ids=["xgboost", "lightgbm"])
@pytest.mark.parametrize("sparse_threshold", [0, 1])
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_pipelines(last, sparse_threshold):
    """To XGBoost, the zeros of a sparse matrix are gaps."""
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["ward", "dose"]),
        (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["smoker"]),
        (StandardScaler(), ["sodium", "creatinine"]),
        remainder="passthrough",
        sparse_threshold=sparse_threshold,
    )
    pipeline = make_pipeline(steps, last).fit(X, DIED)
    assert_same_answers(Model.from_estimator(pipeline, X), pipeline)


@pytest.mark.parametrize(
    ("dtype", "steps"), [(np.float64, []), (np.float32, []), (np.float64, [StandardScaler()])]
)
def test_a_row_that_is_one_of_xgboosts_thresholds_keeps_its_side(dtype, steps):
    """These have more digits than a field holds, so half of them are rounded to below their threshold."""
    rows = np.random.default_rng(0).lognormal(size=(2200, 4)).astype(dtype)
    source = make_pipeline(*steps, XGBClassifier(**XGB)).fit(rows[:200], DIED[:200])
    rows = rows.clip(rows[:200].min(axis=0), rows[:200].max(axis=0))
    assert_same_answers(Model.from_estimator(source, rows[:200]), source, rows)


def test_a_sparse_matrix_keeps_its_gaps():
    rows, unseen = (
        table[NUMBERS].assign(west=table.ward == "west").fillna(0).to_numpy(float)
        for table in (X, UNSEEN[::2])
    )
    source = XGBClassifier(**XGB).fit(csr_matrix(rows), DIED)
    assert (source.predict(unseen) != source.predict(csr_matrix(unseen))).any()
    assert_same_answers(Model.from_estimator(source, csr_matrix(rows)), source, unseen, csr_matrix(unseen))


def test_a_scaled_value_that_xgboost_takes_for_a_gap_is_refused():
    steps = make_column_transformer(
        (OneHotEncoder(), ["ward"]), (MinMaxScaler(), ["age"]), sparse_threshold=1
    )
    with pytest.raises(InputError, match="sparse_threshold=0"):
        Model.from_estimator(make_pipeline(steps, XGBClassifier(**XGB)).fit(X, DIED), X)


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (XGBClassifier(**XGB, missing=-999), -999),
        (XGBClassifier(**XGB, missing=0), 0),
        (LGBMClassifier(**LGB, zero_as_missing=True), 0),
    ],
)
def test_a_number_that_stands_for_a_gap(source, code):
    """Most cells of the flags are 0, which must not cost their rows a result."""

    def coded(table):
        flags = {f"in_{ward}": (table.ward == ward).astype(int) for ward in X.ward.cat.categories}
        return table[["creatinine", "sodium", "fluid balance"]].assign(**flags).fillna(code)

    source.fit(coded(X), DIED)
    model = Model.from_estimator(source, coded(X))
    assert_same_answers(model, source, coded(UNSEEN))


def test_the_schema_gives_the_missing_code_that_xgboost_does_not_save(tmp_path):
    source = XGBClassifier(**XGB, missing=-999).fit(X[NUMBERS].fillna(-999), DIED)
    (schema := tmp_path / "schema.toml").write_text(
        "".join(f'[columns."{c}"]\nmissing = -999\n' for c in NUMBERS)
    )
    model = import_model(saved(source, tmp_path), X[NUMBERS].fillna(-999), schema=schema).model
    assert_same_answers(model, source, UNSEEN[NUMBERS].fillna(-999))


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_codes_of_categories_that_are_unseen_or_negative(library):
    rows = X[NUMBERS].assign(ward=X.ward.cat.codes.replace({0: 40, -1: np.nan}))
    unseen = UNSEEN[NUMBERS].assign(ward=np.resize([1, 2, 40, 0, 3, 41, 900, -1, -7, np.nan], len(UNSEEN)))
    unseen = unseen.fillna({"sodium": 137})  # a row that lacks three of five gets no result
    if library == "xgboost":
        source = XGBClassifier(**XGB, feature_types=["q"] * 4 + ["c"]).fit(rows.to_numpy(), DIED)
        rows, unseen = rows.to_numpy(), unseen.to_numpy()
    else:
        source = LGBMClassifier(**LGB).fit(rows, DIED, categorical_feature=["ward"])
    model = Model.from_estimator(source, rows)
    assert {"1", "2", "40"} <= set(model.inputs[-1].categories)
    assert_same_answers(model, source, unseen)


def test_an_unseen_name_is_a_gap():
    unseen = UNSEEN.assign(ward=UNSEEN.ward.cat.rename_categories({"east": "south"}))
    source = LGBMClassifier(**LGB).fit(X, DIED)
    assert_same_answers(Model.from_estimator(source, X), source, unseen)
    source = XGBClassifier(**XGB).fit(X, DIED)
    blanked = UNSEEN.assign(ward=UNSEEN.ward.mask(UNSEEN.ward == "east"))
    assert_same_answers(Model.from_estimator(source, X), source, unseen, blanked)


@pytest.mark.parametrize("names", [["Süd", "Zürich", "Ås"], ["a", "b", "café"], ["None", "mild", "severe"]])
def test_names_that_xgboost_cuts_short_or_that_look_like_gaps(names, tmp_path):
    rows, unseen = (table.assign(ward=table.ward.cat.rename_categories(names)) for table in (X, UNSEEN))
    rows, unseen = rows.fillna({"ward": names[0]}), unseen.fillna({"ward": names[0]})
    source = XGBClassifier(**XGB).fit(rows, DIED)
    path = saved(source, tmp_path)
    assert_same_answers(import_model(path, as_csv(rows, tmp_path)).model, source, unseen)
    if not names[-1].isascii():
        with pytest.raises(InputError, match=r'only a part of the names .* "ward"'):
            import_model(path, as_csv(rows[rows.ward != names[1]], tmp_path))


@pytest.mark.parametrize("source", [XGBClassifier(**XGB), LGBMClassifier(**LGB)], ids=["xgboost", "lightgbm"])
def test_codes_in_place_of_stored_names_are_refused(source, tmp_path):
    with pytest.raises(InputError, match=r"Spell .* as in training"):
        import_model(saved(source.fit(X, DIED), tmp_path), X.assign(ward=X.ward.cat.codes))


def test_a_list_of_categories_that_fits_two_columns_is_refused(tmp_path):
    grades = np.random.default_rng(0).integers(1, 3, (2, len(X)))
    rows = pd.DataFrame({"a": grades[0], "b": pd.Categorical(grades[1], [2, 1])})
    source = LGBMClassifier(**LGB).fit(rows, grades.sum(axis=0) > 3, categorical_feature=["a", "b"])
    with pytest.raises(InputError, match='could be of "a" or of "b"'):
        import_model(saved(source, tmp_path), as_csv(rows, tmp_path))
    assert_same_answers(Model.from_estimator(source, rows), source, rows)


def test_xgboost_stops_early_as_each_of_its_forms_does(tmp_path):
    source = XGBClassifier(**XGB | {"n_estimators": 50}, learning_rate=1, early_stopping_rounds=4)
    booster = source.fit(X[:400], LEVEL[:400], eval_set=[(X[400:], LEVEL[400:])], verbose=False).get_booster()
    assert_same_answers(Model.from_estimator(source, X), source)
    imported = import_model(saved(source, tmp_path), X)
    assert_same_answers(imported.model, source)
    assert f"its best {source.best_iteration + 1} of {source.best_iteration + 5} rounds" in imported.notes[0]

    wanted = booster.predict(xgboost.DMatrix(UNSEEN, enable_categorical=True))
    assert np.abs(wanted - source.predict_proba(UNSEEN)).max() > 0.05
    model = Model.from_estimator(booster, X)
    assert np.abs(model.probabilities(model.results(UNSEEN, integer=True)) - wanted).max() < 0.005


def test_a_lightgbm_booster_stops_at_its_best_round():
    settings = {
        "objective": "binary",
        "learning_rate": 1,
        "verbose": -1,
        "num_threads": 1,
        "early_stopping": 4,
    }
    training = lightgbm.Dataset(X[:400], DIED[:400])
    held_out = [training.create_valid(X[400:], DIED[400:])]
    booster = lightgbm.train(settings, training, valid_sets=held_out, keep_training_booster=True)
    assert booster.best_iteration < booster.num_trees()
    model = Model.from_estimator(booster, X)
    given = model.probability(model.results(UNSEEN, integer=True))
    assert np.abs(given - booster.predict(UNSEEN)).max() < 0.005


@pytest.mark.parametrize(
    ("source", "y", "message"),
    [
        (XGBRegressor(objective="count:poisson"), LEVEL, "objective count:poisson .* reg:squarederror"),
        (XGBClassifier(objective="binary:hinge"), DIED, "objective binary:hinge .* binary:logistic"),
        (XGBClassifier(booster="gblinear"), DIED, "gblinear .* from_coefficients"),
        (XGBRegressor(), np.column_stack([DIED, LEVEL]), "2 targets"),
        (XGBRegressor(objective="binary:logistic"), DIED, "has an objective for classes"),
        (LGBMRegressor(**LGB, objective="tweedie"), LEVEL, "objective tweedie"),
        (LGBMRegressor(**LGB, reg_sqrt=True), LEVEL, "regression with reg_sqrt"),
        (LGBMClassifier(**LGB, objective="multiclassova"), LEVEL, "objective multiclassova"),
        (LGBMRegressor(**LGB, linear_tree=True), SYSTOLIC, "linear_tree"),
        (
            LGBMRegressor(**LGB, objective=lambda y, guess: (guess - y, np.ones(len(y)))),
            LEVEL,
            "objective custom",
        ),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name(source, y, message):
    source.set_params(n_estimators=2, n_jobs=1)
    with pytest.raises(InputError, match="not a fitted"):
        Model.from_estimator(source, X[NUMBERS])
    with pytest.raises(InputError, match=message):
        Model.from_estimator(source.fit(X[NUMBERS], y), X[NUMBERS])
