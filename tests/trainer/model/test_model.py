"""The integer model and its certificate."""

import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.sparse import csr_array
from scipy.stats import iqr

from firmfit.codegen.vectors import vectors
from firmfit.trainer import Label, Model, RankLinearClassifier, Schema, from_coefficients, load_dataset, train
from firmfit.trainer.errors import InputError
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import grid
from firmfit.trainer.fitting.training import make_model
from random_models import SHAPES, any_bits, any_model, random_model
from support import TABLES, clinic, public_dataset


@pytest.mark.parametrize("shape", SHAPES)
def test_the_certificate_holds(shape):
    @settings(max_examples=40)
    @given(any_model(shape))
    def check(model):
        records = np.concatenate([any_bits(model, 2000), vectors(model)])
        assert model.largest_error(records, model.reference(records)) <= model.certificate.error
        scores = model.integer.scorer.score(model.locate(records)[0])
        assert np.abs(scores).max() <= model.certificate.peak < 2**31
        assert Model.model_validate_json(model.model_dump_json()).fingerprint == model.fingerprint

    check()


@pytest.mark.parametrize(
    ("shape", "share"),
    [("curves", 0.7), ("trees", 0.3), ("owod", 0.05), ("curves-classes", 0.6), ("curves-value", 0.7)],
)
@pytest.mark.parametrize("seed", range(4))
def test_the_bound_is_not_vacuous(shape, share, seed):
    model = random_model(shape, [1, 3, 5], seed)
    records = any_bits(model, 50_000)
    assert model.largest_error(records, model.reference(records)) >= share * model.certificate.error


@pytest.mark.parametrize(("shape", "share"), [("curves", 0.02), ("owod", 0.02), ("network", 0.2)])
def test_what_rounding_adds_is_bounded(shape, share):
    model, random = random_model(shape, [0, 1, 2], 1), np.random.default_rng(0)
    values = [random.uniform(*input.bounds, 5000) for input in model.inputs]
    rounded, flags = model.decode(model.encode(values)), model.results_of(values).flags
    moved = np.abs(model.scorer.score(values) - model.scorer.score(rounded))[flags == 0]
    assert share * model.certificate.rounding < moved.max() <= model.certificate.rounding


def test_tiny_and_huge_columns_both_keep_their_precision():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "tiny": random.normal(0.002, 0.0002, 400).round(6),
            "huge": random.normal(450_000, 9000, 400).round(),
        }
    )
    y = (X.tiny - 0.002) / 0.0002 + (X.huge - 450_000) / 9000 > 0
    model = Model.from_estimator(RankLinearClassifier().fit(X, y), X)
    floats = model.results(X).score
    integers = np.ldexp(model.results(X, integer=True).score, -model.integer.scorer.bits)
    assert np.abs(integers - floats).max() < 0.002 * iqr(floats)
    assert list(model.predict(X, integer=True)) == list(model.predict(X))


def test_a_tie_is_negative():
    model = from_coefficients(pd.DataFrame({"x": [0, 8]}), {"x": 1.0}, 0, threshold=4)
    assert list(model.predict([[4], [5]])) == list(model.predict([[4], [5]], integer=True)) == [0, 1]


def test_the_devices_probability_follows_the_logistic_curve():
    model = from_coefficients(pd.DataFrame({"x": [-6.01, 6]}), {"x": 1.0}, 0.5, logistic=True)
    x = np.linspace(-15, 15, 301)
    wanted = [1 / (1 + math.exp(-value - 0.5)) for value in x]
    assert model.probability(model.results(x[:, np.newaxis], integer=True)) == pytest.approx(
        wanted, abs=0.004
    )


@pytest.mark.parametrize("method", ["rank", "additive"])
def test_a_column_that_its_field_cannot_resolve_is_refused_by_name(method):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"age": random.integers(40, 90, 400), "counts": 1e9 + random.normal(0, 5, 400).round(1)}
    )
    table["y"] = random.logistic(size=400) < table.counts - 1e9 - 2
    with pytest.raises(InputError, match='rows differently, because "counts" is rounded'):
        train(load_dataset(table, "y"), method=method)


def test_a_declared_step_may_move_labels_within_its_stated_bound():
    data = load_dataset(clinic(), "died", schema=Schema(columns={"creatinine": {"resolution": 1}}))
    model = train(data, method="rank", top=6).model
    floats, integers = model.results(clinic()), model.results(clinic(), integer=True)
    moved = np.abs(floats.score - model.head.threshold)[floats.label != integers.label]
    assert len(moved) > 3
    assert moved.max() <= model.certificate.error + model.certificate.rounding


def test_loading_generating_and_verifying_import_no_scikit_learn(folder):
    program = """
import sys
from firmfit.codegen import generate
from firmfit.host_tools import verify
from firmfit.trainer import Model
model = Model.load("heart.json")
generate(model, "out")
assert "pandas" not in sys.modules
assert verify(model, "clinic.csv", board="native").passed
assert not {"sklearn", "unicorn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_bare_array_gives_what_the_data_frame_does_or_is_refused():
    table = clinic().drop(columns=["ward", "smoker"])
    X = table.drop(columns="died")
    in_order, reordered = (
        train(load_dataset(table, "died", features=names), method="rank").model
        for names in ("age,creatinine", "creatinine,age")
    )
    for model in in_order, reordered:
        assert list(model.predict(X.to_numpy())) == list(model.predict(X))
    inputs = X[["age", "creatinine"]].to_numpy()
    for form in np.asarray, csr_array:
        assert list(in_order.predict(form(inputs))) == list(in_order.predict(X))
    with pytest.raises(InputError, match="order is unclear"):
        reordered.predict(inputs)


@pytest.mark.parametrize("method", ["rank", "owod", "owod-fitted", "additive"])
@pytest.mark.parametrize("name", TABLES)
def test_integer_and_float_labels_agree_on_the_public_tables(name, method):
    data = public_dataset(name)
    setting = grid(method, data, min(8, len(data.columns)))[-1]
    model = make_model(data, setting, Search(data, [setting]).fit(setting), name)
    values = data.values_of(model.inputs)
    floats, integers = model.results_of(values), model.results_of(values, integer=True)
    differ, bound = floats.label != integers.label, model.certificate
    assert differ.mean() <= (0.01 if method == "owod" else 0.001)
    assert (np.abs(floats.score - model.head.threshold)[differ] <= bound.error + bound.rounding).all()
    assert bound.error <= (0.01 * np.ptp(floats.score) if method == "owod" else 0.001 * iqr(floats.score))
    assert (floats.label != Label.NO_RESULT).mean() > 0.99
