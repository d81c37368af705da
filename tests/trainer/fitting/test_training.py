"""What `train` chooses for two classes, and that its figures hold on new rows. The tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.trainer import load_dataset, train
from firmfit.trainer.errors import InputError
from support import clinic


def test_on_random_labels_auto_reports_chance():
    areas = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(160, 16)).round(2)).assign(y=random.integers(2, size=160))
        areas.append(train(load_dataset(table, "y")).metrics["auc"])
    assert np.mean(areas) == pytest.approx(0.5, abs=0.06)


def test_min_recall_holds_on_new_rows_and_costs_precision():
    trained = train(load_dataset(clinic(1000), "died"), method="owod-fitted", min_recall=0.95)
    new = clinic(5000, seed=1)
    assert (trained.model.predict(new[new.died == 1]) == 1).mean() > 0.93
    assert trained.metrics["precision"] < trained.usual_metrics["precision"]


def test_a_rare_disease_is_found_and_its_probabilities_match_its_prevalence():
    random = np.random.default_rng(0)
    x = random.normal(size=40_000).round(2)
    table = pd.DataFrame({"x": x, "y": (random.logistic(size=40_000) < 2 * x - 5) * 1})
    trained = train(load_dataset(table, "y", balance=True), method="additive")
    assert trained.metrics["recall"] > 0.7
    assert np.nanmean(trained.model.probability(trained.model.results(table))) == pytest.approx(
        table.y.mean(), rel=0.15
    )


def test_the_choice_avoids_inputs_that_would_give_no_result():
    random = np.random.default_rng(0)
    labs = random.normal(size=(600, 4)).round(2)
    table = (
        pd.DataFrame(labs).add_prefix("lab").assign(y=(random.logistic(size=600) < labs @ [2, 1, 1, 1]) * 1)
    )
    table[["lab1", "lab2", "lab3"]] = table[["lab1", "lab2", "lab3"]].mask(random.random((600, 3)) < 0.7)
    assert None not in list(train(load_dataset(table, "y"), method="additive").model.predict(table))
    forced = train(load_dataset(table, "y"), method="additive", top=4)
    assert forced.metrics["recall"] == pytest.approx(
        (forced.model.predict(table[table.y == 1]) == 1).mean(), abs=0.08
    )
    assert any("get no result" in warning and '"lab1"' in warning for warning in forced.model.origin.warnings)


def test_a_recall_that_few_positives_cannot_support_is_said():
    table = clinic()
    table = table[(table.died == 0) | (table.died.cumsum() <= 4)]
    said = " ".join(
        train(load_dataset(table, "died"), method="additive", min_recall=0.99).model.origin.warnings
    )
    assert "only 4 rows" in said
    assert "below the 0.99 asked for" in said


def test_named_features_are_all_kept(models):
    table, names = clinic(), ["age", "sodium", "creatinine", "balance", "ward", "smoker"]
    data = load_dataset(table, "died", features=names)
    assert [input.name for input in train(data).model.inputs] == names
    with pytest.raises(InputError, match="only one of"):
        train(data, top=2)
    with pytest.raises(InputError, match="only one of"):
        load_dataset(table, "died", features=names, like=models["rank"])


def test_min_recall_makes_up_for_rows_without_a_result():
    table, new = clinic(2000), clinic(6000, 1)
    for each in table, new:
        each.loc[each.index % 16 == 0, ["age", "creatinine"]] = np.nan
    model = train(load_dataset(table, "died", features=["age", "creatinine"]), min_recall=0.9).model
    assert (model.predict(new[new.died == 1]) == 1).mean() > 0.885
