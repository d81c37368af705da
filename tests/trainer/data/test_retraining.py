"""Training `like` an old model keeps its interface, or says why it cannot. The tables are synthetic."""

from dataclasses import replace

import numpy as np
import pytest

from firmfit.codegen.interface import interface_of
from firmfit.trainer import load_dataset, train
from firmfit.trainer.errors import InputError
from support import clinic


@pytest.fixture(scope="module")
def old():
    data = load_dataset(clinic(), "died", features=["balance", "ward", "creatinine", "age"])
    return train(data, method="rank").model


def _later_rows():
    """One column has moved and is coarser, and a category has gone."""
    table = clinic(seed=1).query("ward != 'east'")
    return table.assign(creatinine=(table.creatinine * 1.3).round(1))


@pytest.mark.parametrize("method", ["auto", "rank", "owod", "owod-fitted", "additive"])
def test_like_keeps_the_interface(old, method):
    new = train(load_dataset(_later_rows(), "died", like=old), method=method).model
    assert interface_of(new).id == interface_of(old).id
    assert new.integer.scorer.bits == old.integer.scorer.bits
    assert new.fingerprint != old.fingerprint


def test_without_like_the_same_columns_get_another_interface(old):
    data = load_dataset(_later_rows(), "died", features=[input.name for input in old.inputs])
    assert interface_of(train(data, method="rank").model).id != interface_of(old).id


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


def test_the_interface_id_covers_what_the_outputs_mean():
    def interface(table, target="died", **options):
        data = load_dataset(table, target, features=["age", "creatinine"], **options)
        return interface_of(train(data, method="rank").model)

    usual = interface(clinic())
    grades = clinic().assign(died=lambda table: table.died * (1 + table.index % 3))
    others = [
        interface(clinic(), positive=0),
        interface(clinic().rename(columns={"died": "readmitted"}), "readmitted"),
        interface(grades, positive=[1, 2, 3]),
        interface(grades, positive=[2, 3]),
        replace(usual, score_bits=usual.score_bits + 1),
    ]
    assert [other.fields for other in others] == [usual.fields] * 5
    assert len({usual.id, *(other.id for other in others)}) == 6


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


def test_retraining_refuses_labels_that_were_coded_anew(models):
    with pytest.raises(InputError, match='does not know: "2"'):
        load_dataset(clinic().eval("died = died + 1"), "died", like=models["rank"])
