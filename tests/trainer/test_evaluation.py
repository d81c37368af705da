import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score

from firmfit.trainer import evaluate
from firmfit.trainer.comparison import mcnemar
from firmfit.trainer.errors import InputError
from firmfit.trainer.evaluation import delong, wilson
from support import clinic


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (81, 263), (29, 29)])
def test_wilson_equals_scipys(hits, trials):
    wanted, ours = binomtest(hits, trials).proportion_ci(method="wilson"), wilson(hits, trials)
    assert (ours.low, ours.high) == pytest.approx((wanted.low, wanted.high), abs=1e-6)


def test_the_auc_interval_equals_a_bootstraps():
    random = np.random.default_rng(0)
    truth = random.random(400) < 0.3
    scores = np.rint(10 * random.normal(truth)).astype(int)
    areas = [roc_auc_score(truth[rows], scores[rows]) for rows in random.integers(400, size=(500, 400))]
    ours = delong(truth, scores)
    assert ours.value == pytest.approx(roc_auc_score(truth, scores))
    assert (ours.low, ours.high) == pytest.approx(np.percentile(areas, [2.5, 97.5]), abs=0.012)


def test_mcnemar_by_hand():
    first, second = (
        np.array([1] * 9 + [0] + [1] * 5, dtype=bool),
        np.array([0] * 9 + [1] + [1] * 5, dtype=bool),
    )
    assert mcnemar(first, second) == pytest.approx(2 * 11 / 1024)
    assert mcnemar(first, first) == 1


def test_evaluate_scores_the_integer_model(models):
    model, table = models["additive"], clinic(400, seed=2)
    table.loc[:2, "age"], table.loc[3, "ward"] = 500, "south"
    table.loc[4, ["age", "sodium", "creatinine", "balance"]] = None
    found, results = evaluate(model, table, by="ward"), model.results(table.drop(index=4), integer=True)
    truth, confusion = table.died.drop(index=4), found.overall.confusion
    assert found.overall.no_result == 1
    assert confusion_matrix(truth, results.label == 2).tolist() == [
        [confusion.true_negatives, confusion.false_positives],
        [confusion.false_negatives, confusion.true_positives],
    ]
    assert found.brier == pytest.approx(brier_score_loss(truth, model.probability(results)))
    assert found.flagged["age"] == {"missing": 1, "unknown": 0, "out_of_range": 3}
    assert {name: group.rows for name, group in found.subgroups.items()} == {
        **table.ward.value_counts().drop("south"), "(small groups)": 1,
    }  # fmt: skip
    assert sum(group.rows for group in evaluate(model, table, by="age").subgroups.values()) == 400


def test_labels_that_the_model_does_not_know_are_not_guessed(models):
    table = clinic().assign(died=lambda table: pd.Series(["alive", "dead"])[table.died].to_numpy())
    with pytest.raises(InputError, match='does not know: "alive", "dead"'):
        evaluate(models["rank"], table)
    assert (
        evaluate(models["rank"], table, positive=["dead"]).overall
        == evaluate(models["rank"], clinic()).overall
    )
