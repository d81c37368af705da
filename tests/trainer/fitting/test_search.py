"""The rule of choice, the shared folds, and budgets. All tables are synthetic."""

import os
from collections import Counter
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score

from firmfit.trainer import NetworkClassifier, Schema, load_dataset, rank, train
from firmfit.trainer.errors import CheckError, InputError
from firmfit.trainer.fitting import training
from firmfit.trainer.fitting.admission import Refusal
from firmfit.trainer.fitting.criteria import CRITERIA
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import grid
from firmfit.trainer.fitting.standings import Standings
from firmfit.trainer.fitting.workers import Workers
from firmfit.trainer.methods import METHODS
from support import clinic

TASKS = ["binary", "multiclass", "regression"]


def _dataset(task, signal, rows=300, columns=3, seed=0, classes=3, **options):
    """The target is `signal` of the inputs plus noise, cut into equal classes if the task has any."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, columns)).round(2)).add_prefix("x")
    y = signal(table) + random.normal(0, 0.3, rows)
    if task != "regression":
        y = pd.qcut(y, 2 if task == "binary" else classes, labels=False)
    return load_dataset(table.assign(y=y), "y", task=task, **options)


def _sum(table):
    return table.x0 + table.x1


def _credits(task, truth, scores):
    return CRITERIA[task].credits([truth], [CRITERIA[task].marks(truth, scores)])


def test_credits_average_to_the_usual_metrics():
    random = np.random.default_rng(0)
    classes, values = random.choice(3, 200, p=[0.7, 0.2, 0.1]), random.normal(size=200)
    guesses, scores = random.integers(3, size=200), (values + (classes > 0)).round()
    assert _credits("binary", classes > 0, scores).mean() == pytest.approx(roc_auc_score(classes > 0, scores))
    assert _credits("regression", values, scores).mean() == pytest.approx(r2_score(values, scores))
    certain = 100 * np.eye(3)[guesses]
    assert _credits("multiclass", classes, certain).mean() == pytest.approx(
        balanced_accuracy_score(classes, guesses)
    )


def test_only_a_lead_beyond_the_noise_beats_curves():
    data = _dataset("regression", _sum)
    curves, trees = grid("additive", data)[0], grid("trees", data)[0]
    noise = np.repeat([0.3, -0.3], 450)  # a standard error of 0.3 / 30 = 0.01

    def winner(lead, draws=None):
        return Standings({curves: np.full(900, 0.5), trees: 0.5 + lead + noise}, draws, 1).winner()

    assert winner(0.009) == curves
    assert winner(0.011) == trees
    assert winner(0.03, draws=np.arange(900) // 150) == curves  # six subjects: 0.3 / sqrt(6) = 0.12


@pytest.mark.parametrize(
    ("of_small", "of_large", "finely", "small_wins"),
    [
        (0.9965, 0.997, False, True),
        (0.9965, 0.997, True, False),  # a sixth more errors
        (0.9495, 0.95, True, True),
        (0.99995, 1, True, True),
    ],
)
def test_near_a_perfect_score_the_smallest_may_lose_less(of_small, of_large, finely, small_wins):
    data = _dataset("regression", _sum)
    small, large = grid("additive", data, 1)[0], grid("additive", data, 2)[0]
    credits = {small: np.full(900, of_small), large: np.full(900, of_large)}
    assert Standings(credits, None, 1, finely).winner() == (small if small_wins else large)


@pytest.mark.parametrize("task", TASKS)
def test_auto_takes_curves_unless_inputs_interact(task):
    plain, product = _dataset(task, _sum), _dataset(task, lambda table: table.x0 * table.x1)
    assert Search(plain, grid("auto", plain)).best().gives_curves
    assert not Search(product, grid("auto", product)).best().gives_curves


@pytest.mark.parametrize(
    ("task", "chance", "margin"), [("multiclass", 1 / 3, 0.06), ("regression", -0.02, 0.03)]
)
def test_on_random_targets_auto_reports_chance(task, chance, margin):
    data = _dataset(task, lambda table: 0, columns=5)
    trained = train(data)
    assert trained.metrics[data.task.merit_name] == pytest.approx(chance, abs=margin)
    assert any("close to chance" in warning for warning in trained.model.origin.warnings)


def test_a_search_inside_a_fold_does_not_see_its_rows():
    data = _dataset("multiclass", _sum)
    search = Search(data, grid("additive", data))
    rows = search.trials.tested[2]
    spoilt = replace(data, truth=data.truth.copy(), values=[values.copy() for values in data.values])
    spoilt.truth[rows], spoilt.values[0][rows] = 0, 50
    other = Search(spoilt, search.settings, type(search.trials)(spoilt, search.trials.tested))

    def model(whole, fold):
        inner = whole.inside(fold)
        return inner.fit(inner.best())

    assert model(search, 2) == model(other, 2)
    assert model(search, 1) != model(other, 1)


def test_nested_cross_validation_takes_sixteen_fits(monkeypatch):
    sizes, method = Counter(), METHODS["rank"]

    def fits(sample, plans):
        sizes[len(sample.truth)] += 1
        return method.fits(sample, plans)

    monkeypatch.setitem(METHODS, "rank", replace(method, fits=fits))
    train(_dataset("binary", _sum), method="rank")
    assert sizes == {180: 10, 240: 5, 300: 1}  # without each pair of folds, each fold, and none


def test_jobs_come_back_in_order_from_other_processes(monkeypatch):
    monkeypatch.setattr("firmfit.trainer.fitting.workers._WORTH_SPAWNING", -1)
    with joblib.parallel_config(n_jobs=2):
        done = Workers(0, may_spawn=True).map(lambda job: (job, os.getpid()), [(job,) for job in range(6)])
        jobs, processes = zip(*done, strict=True)
    assert jobs == (0, 1, 2, 3, 4, 5)
    assert processes[0] == os.getpid() != processes[-1]  # the first jobs are timed here


@pytest.mark.parametrize("task", TASKS[1:])
def test_what_is_for_two_classes_says_so(task):
    data = _dataset(task, _sum)
    methods = {f"method {method}": {"method": method} for method in ("rank", "owod", "owod-fitted")}
    others = {"--min-recall": {"min_recall": 0.9}, "--cutoff": {"cutoff": "fitted"}}
    for name, options in (methods | others).items():
        with pytest.raises(InputError, match=f"{name} is for two classes, and this task is {task}"):
            train(data, **options)
    with pytest.raises(InputError, match="rank is for two classes"):
        rank(data)


def test_auto_leaves_out_methods_that_cannot_keep_a_direction():
    free, directed = (
        _dataset("regression", _sum, schema=Schema(columns=columns))
        for columns in ({}, {"x0": {"direction": "rising"}})
    )
    assert {setting.method for setting in grid("auto", free)} == {"additive", "trees", "network"}
    methods = {setting.method for setting in grid("auto", directed)}
    assert "network" not in methods
    assert all(METHODS[method].keeps_directions for method in methods)


def test_without_a_budget_auto_offers_nothing_large():
    data = _dataset("multiclass", _sum, rows=1280, columns=30, classes=64)
    assert max(setting.flash(64) for setting in grid("auto", data)) <= 16 * 1024
    assert max(setting.flash(64) for setting in grid("auto", data, has_budget=True)) > 16 * 1024


def test_the_figures_are_those_of_what_the_budget_allows():
    data, tried = _dataset("regression", _sum, columns=6), []

    def one_input(model):
        tried.append(model)
        return model if len(model.inputs) == 1 else Refusal("Too large.", flash=len(model.inputs))

    trained = train(data, method="additive", admit=one_input)
    assert trained.model.origin.settings["features"] == len(trained.model.inputs) == 1
    assert trained.metrics["r2"] == pytest.approx(1 / 2.09, abs=0.08)  # variances of 1, 1 and 0.09
    assert len(tried) < len(grid("additive", data)) / 2
    with pytest.raises(CheckError, match="Too large"):
        train(data, method="additive", admit=lambda model: Refusal("Too large.", flash=50))


def test_a_candidate_without_an_integer_form_is_passed_over(monkeypatch):
    quantise = training.quantise

    def refuse_additive(fitted, values, *, origin, **names):
        if origin.method == "additive":
            raise InputError("It overflows.")
        return quantise(fitted, values, origin=origin, **names)

    monkeypatch.setattr(training, "quantise", refuse_additive)
    data = load_dataset(clinic(), "died")
    origin = train(data).model.origin
    assert origin.method != "additive"
    assert any(
        "additive was passed over" in warning and "It overflows." in warning for warning in origin.warnings
    )
    with pytest.raises(InputError, match="It overflows"):
        train(data, method="additive")


@pytest.mark.parametrize("seed", [4, 5])
def test_the_threshold_suits_a_network_that_is_far_flatter_than_its_folds(seed):
    random = np.random.default_rng(seed)
    X = (random.normal(size=(2080, 20)) + 0.7 * random.normal(size=(2080, 1))).round(2)
    y = 0.7 * X[:, :3].sum(axis=1) > random.logistic(size=len(X))
    fitted = NetworkClassifier(20, units=16, decay=12.0).fit(X[:80], y[:80])
    assert fitted.score(X[80:], y[80:]) > 0.68  # one label for all gets 0.5, and the true rule about 0.78
