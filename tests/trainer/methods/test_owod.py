"""The OWOD paper's worked example (Noonpan et al. 2025), and what the paper leaves open."""

import math

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools import connect, verify
from firmfit.trainer import Label, Model, OWODClassifier
from firmfit.trainer.evaluation.predictions import predict
from firmfit.trainer.scorers import Owod
from firmfit.trainer.scorers.owod.term import Distance

NAMES = ["W", "SBP", "DBP", "FBS", "TGS", "TC", "HDL", "LDL"]
TARGETS = [55, 150, 85, 130, 140, 200, 55, 135]
ACCEPTABLE = [90, 190, 110, 280, 160, 260, 70, 165]
RECORDS = pd.DataFrame(
    [
        [65, 130, 75, 120, 115, 175, 35, 105],
        [70, 140, 80, 105, 95, 165, 50, 120],
        [55, 155, 90, 110, 110, 195, 60, 140],
        [50, 150, 75, 115, 155, 205, 50, 135],
        [65, 135, 75, 100, 100, 185, 40, 120],
    ],
    columns=NAMES,
)


def algorithm_1(record, targets, acceptable):
    """The paper's steps as printed, with their divisions."""
    entropies, differences = [], []
    for value, target, level in zip(record, targets, acceptable, strict=True):
        c, a = abs(target - value) / abs(level), abs(target - level) / abs(level)
        entropies.append(-sum(r * math.log2(r) for r in (c / (a + c), a / (a + c)) if r))
        differences.append(abs(c - a))
    terms = [
        entropy / sum(entropies) * difference
        for entropy, difference in zip(entropies, differences, strict=True)
    ]
    return np.mean([(term - min(terms)) / (max(terms) - min(terms)) for term in terms])


@pytest.fixture(scope="module")
def paper():
    return OWODClassifier(targets=TARGETS, acceptable=ACCEPTABLE, cutoff="five-percent").fit(
        RECORDS, [1, 0, 1, 0, 1]
    )


def test_the_worked_example(paper):
    assert paper.owod(RECORDS)[[0, -1]] == pytest.approx([0.4795, 0.4680], abs=5e-5)
    assert paper.cutoff_ == pytest.approx(0.6140, abs=5e-5)
    explained = predict(Model.from_estimator(paper, RECORDS), RECORDS, explain=True).columns
    entropies = np.array([0.7642, 0.9183, 0.8631, 0.3373, 0.9911, 0.8740, 0.9852, 1])
    assert [explained[f"weight_{name}"][0] for name in NAMES] == pytest.approx(
        entropies / entropies.sum(), abs=5e-5
    )
    assert [explained[f"distance_{name}"][0] for name in NAMES] == [10, -20, -10, -10, -25, -25, -20, -30]


def test_the_worked_example_on_the_device(paper):
    model = Model.from_estimator(paper, RECORDS)
    with connect(model) as device:
        terms = np.array([device.terms(model.encode(model.read(RECORDS)), index)[0] for index in range(8)])
        assert device.results(RECORDS).label[0] == Label.POSITIVE
    owod = (terms.mean(axis=0) - terms.min(axis=0)) / np.ptp(terms, axis=0)
    assert owod[[0, -1]] == pytest.approx([0.4795, 0.4680], abs=5e-4)
    assert verify(model, RECORDS).passed


def test_the_division_free_form_decides_as_algorithm_1():
    records = np.random.default_rng(0).uniform(30, 300, (300, 8))
    scorer = Owod(
        terms=[Distance(target=t, acceptable=a, fill=0) for t, a in zip(TARGETS, ACCEPTABLE, strict=True)],
        cutoff=0.3,
    )
    wanted = np.array([algorithm_1(record, TARGETS, ACCEPTABLE) for record in records])
    assert scorer.owod(list(records.T)) == pytest.approx(wanted)
    assert np.array_equal(scorer.score(list(records.T)) > 0, wanted < 0.3)
    assert 0 < np.mean(wanted < 0.3) < 1


def test_targets_come_from_the_histogram_difference():
    # Of two bins, 0 to 5 and 5 to 10, the positives exceed in the upper one. Their mode there is 8.
    x = [0, 1, 2, 3, 9, 1, 8, 8, 7, 10]
    X, y = pd.DataFrame({"a": x, "b": x, "c": x}), [0] * 5 + [1] * 5
    term = OWODClassifier(3, bins=2, k=1).fit(X, y).float_model_.scorer.terms[0]
    assert (term.target, term.acceptable) == pytest.approx((8, np.mean(x) + np.std(x)))


def test_what_the_paper_leaves_open():
    values = np.array([2.0, 6.0, 12.0])
    # A = 0: a is 1. At u = 3, H(3/4) = 0.811278 and |1 - u| = 2.
    assert Distance(target=3, acceptable=0, fill=0)(values)[2] == pytest.approx(2 * 0.811278, abs=1e-6)
    assert not Distance(target=3, acceptable=3, fill=0)(values).any()
    equal = Owod(terms=[Distance(target=3, acceptable=5, fill=0)] * 3, cutoff=0.9)
    assert not equal.score([values] * 3).any()
    assert (equal.owod([values] * 3) == 1).all()
