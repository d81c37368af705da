"""The ranking paper's figures (Lolaev et al. 2023)."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedKFold

from firmfit.trainer import RankLinearClassifier
from firmfit.trainer.fitting.settings import Setting
from firmfit.trainer.methods.ranking import best_border, rank_features
from firmfit.trainer.tasks.binary.metrics import metrics_of
from support import public_dataset


def test_the_twenty_ages_of_table_2():
    ages = np.array([41, 58, 85, 65, 69, 60, 70, 42, 75, 55, 70, 67, 60, 79, 59, 51, 55, 65, 44, 57.0])
    died = np.array([0, 0, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0], dtype=bool)
    border = best_border(ages, died)
    assert (border.value, border.direction) == (58, 1)
    assert (border.similarity, border.difference, border.rank) == pytest.approx(
        (0.5130, 0.5333, 0.2736), abs=5e-5
    )


def test_edge_cases_of_the_criterion():
    assert best_border(np.ones(4), np.array([True, False, True, False])).rank == 0
    assert best_border(np.array([1.0, 2.0]), np.array([False, True])).rank == 1
    # Borders 1 and 3 mirror each other, and the lower one wins.
    assert best_border(np.array([1.0, 2, 3, 4]), np.array([True, False, False, True])).value == 1


def test_counts_do_not_overflow_on_a_large_table():
    values = np.arange(400_000.0)
    border = best_border(values, values >= 150_000)
    assert (border.rank, border.value) == (1, 149_999)


def test_ranks_of_the_heart_failure_table():
    ranked = rank_features(public_dataset("heart_failure", drop=[]).clean())[:6]
    assert [
        (r.feature.column.name, round(r.border.rank, 4), r.border.value, r.border.direction) for r in ranked
    ] == [
        ("time", 0.5208, 73, -1),
        ("serum_creatinine", 0.3429, 1.4, 1),
        ("ejection_fraction", 0.3310, 30, -1),
        ("serum_sodium", 0.2994, 135, -1),
        ("age", 0.2946, 67, 1),
        ("platelets", 0.2597, 225000, -1),
    ]


def test_score_by_hand():
    X = pd.DataFrame({"x": [1, 2, 3, 5], "colour": ["red", "red", "red", "blue"]})
    classifier = RankLinearClassifier().fit(X, [0, 0, 1, 1])
    # x has rank 1, border 2 and width 4. Red encodes as 1/3 and blue as 1, with rank (2/4) * (2/4).
    scores = np.array([-1 / 4 + 1 / 12, 1 / 12, 1 / 4 + 1 / 12, 3 / 4 + 1 / 4])
    threshold = (scores[1] + scores[2]) / 2
    assert classifier.decision_function(X) == pytest.approx(scores - threshold)
    unseen = pd.DataFrame({"x": [2], "colour": ["green"]})
    assert classifier.decision_function(unseen) == pytest.approx(0.5 / 4 - threshold)


def _paper_protocol(features):
    """Mean test precision, recall, F1 and accuracy over 100 shuffled 4-fold cross-validations."""
    data, figures = public_dataset("heart_failure", drop=[], features=features), []
    for train, test in RepeatedKFold(n_splits=4, n_repeats=100, random_state=0).split(data.truth):
        fit = Setting("rank", (), len(features)).fit(data.take(train).clean())
        margins = fit.scorer.score([data.values[column][test] for column in fit.columns]) - fit.threshold
        metrics = metrics_of(data.truth[test], margins)
        figures.append([metrics[name] for name in ("precision", "recall", "f1", "accuracy")])
    return np.mean(figures, axis=0)


@pytest.mark.parametrize(
    ("feature", "printed"),
    {
        "time": (0.83, 0.64, 0.72, 0.84),
        "serum_creatinine": (0.60, 0.46, 0.51, 0.72),
        "ejection_fraction": (0.55, 0.50, 0.52, 0.71),
        "serum_sodium": (0.48, 0.46, 0.46, 0.67),
        "age": (0.48, 0.42, 0.44, 0.67),
        "platelets": (0.35, 0.33, 0.33, 0.59),
        "high_blood_pressure": (0.37, 0.40, 0.38, 0.58),
        "anaemia": (0.35, 0.47, 0.40, 0.55),
        "creatinine_phosphokinase": (0.28, 0.37, 0.32, 0.50),
        "diabetes": (0.28, 0.45, 0.34, 0.46),
        "sex": (0.28, 0.43, 0.33, 0.47),
        "smoking": (0.29, 0.51, 0.36, 0.45),
    }.items(),
)
def test_table_3(feature, printed):
    assert _paper_protocol([feature]) == pytest.approx(printed, abs=0.02)


@pytest.mark.parametrize(
    ("count", "printed"),
    {
        2: (0.76, 0.65, 0.70, 0.82),
        3: (0.79, 0.69, 0.73, 0.84),
        4: (0.78, 0.67, 0.72, 0.83),
        5: (0.75, 0.74, 0.74, 0.83),
        6: (0.78, 0.68, 0.73, 0.84),
    }.items(),
)
def test_table_5(count, printed):
    features = ["time", "serum_creatinine", "ejection_fraction", "serum_sodium", "age", "platelets"]
    assert _paper_protocol(features[:count]) == pytest.approx(printed, abs=0.02)


@pytest.mark.parametrize("decimals", [0, 2, 12])
@pytest.mark.parametrize("effect", [0, 0.7, 50])
def test_a_large_column_gives_the_border_of_the_plain_formula(decimals, effect):
    random = np.random.default_rng(decimals)
    positive = random.random(30_000) < 0.3
    values = random.lognormal(effect * positive / 10, 0.5).round(decimals)
    table = pd.crosstab(values, positive).cumsum().astype(float)
    (a, c), (n, p) = table.to_numpy()[:-1].T, table.to_numpy()[-1]
    similarity = (a * (a - 1) + c * (c - 1) + (n - a) * (n - a - 1) + (p - c) * (p - c - 1)) / (
        n * (n - 1) + p * (p - 1)
    )
    ranks = similarity * (a * (p - c) + c * (n - a)) / (n * p)
    border = best_border(values, positive)
    assert border.rank == pytest.approx(ranks.max(), rel=1e-12)
    assert (border.value, border.next_value) == tuple(table.index[ranks.argmax() :][:2])
