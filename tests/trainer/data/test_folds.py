"""Folds, held-out rows, and samples of a large table. All tables but eeg_eye are synthetic."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from firmfit.trainer import load_dataset
from firmfit.trainer.data.folds import folds, hold_out, limit_rows
from firmfit.trainer.data.leaks import find_leaks
from firmfit.trainer.errors import InputError
from support import clinic, public_dataset


@pytest.mark.parametrize("with_subjects", [False, True])
def test_folds_keep_subjects_and_copies_together_and_are_stratified(with_subjects):
    table = clinic().assign(subject_id=np.arange(300) // 3) if with_subjects else clinic()
    table = pd.concat([table, table[:40]])  # the copies keep their originals' index
    data = load_dataset(table, "died")
    splits = folds(data)
    assert sorted(np.concatenate([tested for _, tested in splits])) == list(range(340))
    belongs_to = table.subject_id.to_numpy() if with_subjects else table.index
    for fitted, tested in splits:
        assert not set(belongs_to[fitted]) & set(belongs_to[tested])
        assert data.truth[tested].mean() == pytest.approx(data.truth.mean(), abs=0.05)


def test_a_group_for_each_row_is_refused():
    with pytest.raises(InputError, match="groups nothing"):
        load_dataset(clinic().assign(case=range(300)), "died", group="case")


def test_a_recording_is_flattered_unless_it_is_evaluated_in_blocks():
    areas = []
    for ordered in False, True:
        data = public_dataset("eeg_eye", ordered=ordered)
        assert any("--ordered" in leak for leak in find_leaks(data)) != ordered
        X, forest = np.array(data.values).T, RandomForestClassifier(10, max_samples=0.5, random_state=0)
        scores = [
            roc_auc_score(
                data.truth[test], forest.fit(X[rest], data.truth[rest]).predict_proba(X[test])[:, 1]
            )
            for rest, test in folds(data)
        ]
        areas.append(np.mean(scores))
    assert areas[0] > 0.9
    assert areas[1] < 0.62


def test_a_holdout_of_few_patients_is_their_share():
    data = load_dataset(clinic().assign(patient_id=np.arange(300) % 10), "died")
    assert [len(set(data.subjects[rows])) for rows in hold_out(data, 0.2)] == [8, 2]


@pytest.mark.parametrize(
    ("sizes", "sampled"),
    [
        ([200_000, 50_000], [8000, 2000]),
        ([3_000] * 64, [156] * 64),
        # Of two classes, the sample grows until it has 500 of the rare one, and keeps their shares.
        ([245_000, 5_000], [24_500, 500]),
        # Of more, only a rare class gets more than its share.
        ([200_000, 49_988, 12], [8000, 2000, 12]),
    ],
)
def test_a_sample_is_bounded_and_keeps_every_class(sizes, sampled):
    strata = np.repeat(np.arange(len(sizes)), sizes)
    assert np.bincount(strata[limit_rows(strata, 0, 10_000)]).tolist() == sampled


@pytest.mark.parametrize("y", [np.arange(8) + 0.5, [0] * 95 + [1.5, 2, 3, 4, 5], np.arange(100) ** 3])
def test_small_and_lopsided_regressions_get_five_folds(y):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(y)), "y": y})
    assert len(folds(load_dataset(table, "y"))) == 5
