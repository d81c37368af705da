"""Safe defaults, honest figures, and the public tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from firmfit.codegen.interface import interface_of
from firmfit.trainer import Label, Schema, load_dataset, train
from firmfit.trainer.data.folds import folds
from firmfit.trainer.data.leaks import find_leaks
from firmfit.trainer.errors import InputError
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import grid
from firmfit.trainer.fitting.training import make_model
from support import TABLES, clinic, public_dataset


@pytest.mark.parametrize("labels", [(0, 1), ("FALSE", "true"), ("No", "yes "), ("Negative", "Positive")])
def test_obvious_labels_are_inferred(labels):
    table = pd.DataFrame({"x": [1, 2, 3], "y": [labels[1], labels[0], None]})
    data = load_dataset(table, "y")
    assert list(data.truth) == [True, False]
    assert data.notes[0].endswith("on neither side: 1.")


def test_other_labels_are_listed_and_asked_for():
    table = pd.DataFrame({"x": range(6), "y": [1, 1, 2, 3, 3, 3]})
    with pytest.raises(InputError, match=r'"1" \(2\), "2" \(1\), "3" \(3\).*--positive'):
        load_dataset(table, "y")
    assert list(load_dataset(table, "y", positive=["2,3"]).truth) == [0, 0, 1, 1, 1, 1]
    assert list(load_dataset(table, "y", positive=[3], negative=[1]).truth) == [0, 0, 1, 1, 1]
    with pytest.raises(InputError, match="one class"):
        load_dataset(table[:2], "y")


def test_what_is_no_measurement_is_left_out_by_name():
    table = clinic().assign(
        n=range(1, 301),
        PatientID=np.arange(300) * 7919 % 1009,
        seen=pd.date_range("2020-01-01", periods=300).astype(str),
        remark=[f"note {index}" for index in range(300)],
        site=4,
    )
    assert load_dataset(table, "died").left_out == {
        "n": "row numbers", "PatientID": "an ID", "seen": "dates", "remark": "IDs or free text", "site": "constant",
    }  # fmt: skip


def test_the_row_number_of_hcv_is_no_feature_and_its_gaps_are_a_leak():
    data = public_dataset("hcv", drop=[])
    assert data.left_out == {"": "row numbers"}
    assert any('"ALP": being missing predicts the label. 100% of the 18' in leak for leak in find_leaks(data))


def test_leaks_are_pointed_out_and_a_clean_table_has_none():
    table = clinic(600)
    assert find_leaks(load_dataset(table, "died")) == []
    table.loc[(table.died == 1) & (table.index % 2 == 0), "balance"] = 1.5
    table["discharge"] = table.died * 9 + table.index % 5
    leaks = "\n".join(find_leaks(load_dataset(pd.concat([table, table[:7]]), "died")))
    assert '"balance": ' in leaks
    assert "filled in by class" in leaks
    assert '"discharge" alone predicts the label almost perfectly' in leaks
    assert "7 rows are duplicates" in leaks


def test_rows_outside_a_declared_range_are_evaluated_but_not_fitted():
    table = clinic()
    data = load_dataset(table, "died", schema=Schema(columns={"age": {"range": [50, 90]}}))
    assert len(data.clean().truth) == table.age.between(50, 90).sum() < 300
    assert train(data, method="rank").evaluated_rows == 300


def test_fills_and_balancing():
    table = pd.DataFrame({"x": [1, 1, 4, 6, 9, None], "y": [0, 0, 0, 0, 1, 1]})
    assert [
        load_dataset(table, "y", fill=fill).clean().features[0].values[-1] for fill in ("median", "mode")
    ] == [4, 1]
    assert list(load_dataset(table, "y", balance=True).clean().truth) == [False, False, True, True]


def test_folds_keep_subjects_and_copies_together_and_are_stratified():
    table = clinic().assign(subject_id=np.arange(300) // 3)
    for own in table, table.drop(columns="subject_id"):
        data = load_dataset(pd.concat([own, own[:40]]), "died")
        splits = folds(data)
        assert sorted(np.concatenate([test for _, test in splits])) == list(range(340))
        for training, test in splits:
            assert "subject_id" not in own or not set(training % 300 // 3) & set(test % 300 // 3)
            assert set(test[test < 40] + 300) == set(test[test >= 300])
            assert data.truth[test].mean() == pytest.approx(data.truth.mean(), abs=0.05)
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


def test_on_random_labels_auto_reports_chance():
    areas = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(160, 16)).round(2)).assign(y=random.integers(2, size=160))
        areas.append(train(load_dataset(table, "y")).metrics["auc"])
    assert np.mean(areas) == pytest.approx(0.5, abs=0.06)


def test_min_recall_holds_on_new_rows_and_costs_precision():
    trained, new = (
        train(load_dataset(clinic(1000), "died"), method="owod-fitted", min_recall=0.95),
        clinic(5000, 1),
    )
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


@pytest.mark.parametrize("method", ["auto", "rank", "owod", "owod-fitted", "additive"])
def test_like_keeps_the_interface(method):
    old = train(
        load_dataset(clinic(), "died", features=["balance", "ward", "creatinine", "age"]),
        method="rank",
        top=4,
    ).model
    data = (
        clinic(seed=1)
        .assign(creatinine=lambda table: (table.creatinine * 1.3).round(1))
        .query("ward != 'east'")
    )
    new = train(load_dataset(data, "died", like=old), method=method).model
    assert interface_of(new).id == interface_of(old).id
    assert new.integer.scorer.bits == old.integer.scorer.bits
    assert new.fingerprint != old.fingerprint
    assert (
        interface_of(train(load_dataset(data, "died"), method="rank", top=5).model).id != interface_of(old).id
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ward": "south"}, 'new category "south"'),
        ({"age": lambda table: table.age * 1000}, "all that its field can hold"),
        ({"creatinine": lambda table: table.creatinine * 4}, "unit changed"),
        ({"age": lambda table: 60 + table.age / 100}, "finer steps"),
    ],
)
def test_like_refuses_data_that_no_longer_fits(models, change, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(clinic().assign(**change), "died", like=models["rank"])


def test_like_refuses_to_change_what_positive_means(models):
    with pytest.raises(InputError, match="on the other side"):
        load_dataset(clinic(), "died", positive=[0], like=models["rank"])
    with pytest.raises(InputError, match='predicts "died"'):
        load_dataset(clinic().assign(readmitted=[0, 1] * 150), "readmitted", like=models["rank"])


@pytest.mark.parametrize("method", ["rank", "owod", "owod-fitted", "additive"])
@pytest.mark.parametrize("name", TABLES)
def test_integer_and_float_labels_agree_on_the_public_tables(name, method):
    data = public_dataset(name)
    search = Search(data, grid(method, data, min(8, len(data.columns)))[-1:])
    model = make_model(data, search.best(), search.fit(search.best()), name)
    values = data.values_of(model.inputs)
    floats, integers = model.results_of(values), model.results_of(values, integer=True)
    differ, bound = floats.label != integers.label, model.certificate
    assert differ.mean() <= (0.01 if method == "owod" else 0.001)
    assert (np.abs(floats.score - model.head.threshold)[differ] <= bound.error + bound.rounding).all()
    spread = (
        0.01 * np.ptp(floats.score)
        if method == "owod"
        else 0.001 * np.subtract(*np.percentile(floats.score, [75, 25]))
    )
    assert bound.error <= spread
    assert (floats.label != Label.NO_RESULT).mean() > 0.99


def test_a_rare_category_is_pooled_and_counted_but_not_named():
    table = clinic()
    table.loc[:1, "ward"] = "west."
    data = load_dataset(table, "died")
    assert list(data.columns[4].categories) == ["east", "north", "west"]
    assert data.notes == ['Rows whose "ward" is a rare spelling or category, and counts as unknown: 2.']


@pytest.mark.parametrize("with_subjects", [False, True])
def test_patients_who_match_by_chance_are_not_copies(with_subjects):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(2, size=(1000, 2)), columns=["a", "b"])
    table["y"] = np.where(random.random(1000) < 0.8, table.a, 1 - table.a)
    trained = train(load_dataset(table.assign(patient_id=table.index // 5) if with_subjects else table, "y"))
    assert trained.metrics["auc"] == pytest.approx(0.8, abs=0.04)
    assert trained.model.origin.warnings == ()


def test_rows_that_differ_in_other_measurements_are_not_copies():
    assert find_leaks(load_dataset(clinic(), "died", features=["age", "creatinine"])) == []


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


def test_one_patients_measurement_does_not_become_a_category_and_a_diameter_is_no_id():
    table = clinic().assign(LV_ID=lambda table: table.creatinine + 3, rare=0.0)
    table.loc[5, "rare"] = 48.213
    data = load_dataset(table, "died")
    assert [(column.name, column.categories) for column in data.columns[-2:]] == [
        ("LV_ID", None),
        ("rare", None),
    ]
    assert data.subjects is None


def test_a_recall_that_few_positives_cannot_support_is_said():
    table = clinic()
    table = table[(table.died == 0) | (table.died.cumsum() <= 4)]
    said = " ".join(
        train(load_dataset(table, "died"), method="additive", min_recall=0.99).model.origin.warnings
    )
    assert "only 4 rows" in said
    assert "below the 0.99 asked for" in said


def test_the_interface_id_covers_what_the_outputs_mean():
    def interface(table, target="died", **options):
        data = load_dataset(table, target, features=["age", "creatinine"], **options)
        return interface_of(train(data, method="rank").model)

    usual, grades = (
        interface(clinic()),
        clinic().assign(died=lambda table: table.died * (1 + table.index % 3)),
    )
    others = [
        interface(clinic(), positive=0),
        interface(clinic().rename(columns={"died": "readmitted"}), "readmitted"),
        interface(grades, positive=[1, 2, 3]),
        interface(grades, positive=[2, 3]),
        replace(usual, score_bits=usual.score_bits + 1),
    ]
    assert [other.fields for other in others] == [usual.fields] * 5
    assert len({usual.id, *(other.id for other in others)}) == 6


def test_like_keeps_the_scale_on_one_patients_rows_and_the_id_under_other_spellings(models):
    old, random = models["rank"], np.random.default_rng(0)
    patient = clinic().assign(age=70, sodium=137, balance=0.0, ward="east", smoker="No")
    patient["creatinine"] = (1 + patient.died * 0.02 + random.normal(0, 0.02, 300)).round(2)
    respelt = clinic().assign(outcome=lambda table: table.pop("died").map({0: "alive", 1: "dead"}))
    for data in (
        load_dataset(patient, "died", like=old),
        load_dataset(respelt, "outcome", positive="dead", like=old),
    ):
        new = train(data, method="additive").model
        assert (new.name, new.integer.scorer.bits) == (old.name, old.integer.scorer.bits)
        assert interface_of(new).id == interface_of(old).id


def test_named_features_are_all_kept(models):
    table, names = clinic(), ["age", "sodium", "creatinine", "balance", "ward", "smoker"]
    data = load_dataset(table, "died", features=names)
    assert [input.name for input in train(data).model.inputs] == names
    with pytest.raises(InputError, match="only one of"):
        train(data, top=2)
    with pytest.raises(InputError, match="only one of"):
        load_dataset(table, "died", features=names, like=models["rank"])


def test_options_take_what_the_commands_take(folder):
    (folder / "schema.toml").write_text('[columns.age]\nunit = "years"\n')
    data = load_dataset("clinic.csv", "ward", positive="east", drop="died,smoker", schema="schema.toml")
    assert [column.name for column in data.columns] == ["age", "sodium", "creatinine", "balance"]
    assert (data.task.labels.positives, data.columns[0].rules.unit) == (("east",), "years")
    assert load_dataset("clinic.csv", "died", positive=0).task.labels.positives == (0,)
    assert load_dataset("clinic.csv", "died", like="heart.json").like.name == "heart"
    for options in {"fill": "mean"}, {"seed": -1}:
        with pytest.raises(InputError, match=f"--{next(iter(options))} is"):
            load_dataset("clinic.csv", "died", **options)
    with pytest.raises(InputError, match="speed or size"):
        train(data, optimize="fast")


def test_min_recall_makes_up_for_rows_without_a_result():
    table, new = clinic(2000), clinic(6000, 1)
    for each in table, new:
        each.loc[each.index % 16 == 0, ["age", "creatinine"]] = np.nan
    model = train(load_dataset(table, "died", features=["age", "creatinine"]), min_recall=0.9).model
    assert (model.predict(new[new.died == 1]) == 1).mean() > 0.885
