"""Which of two labels is positive, what the results are called, and which labels are never named."""

import numpy as np
import pandas as pd
import pytest

from firmfit.codegen.header import header
from firmfit.trainer import Model, evaluate, load_dataset, train
from firmfit.trainer.errors import InputError
from support import clinic, firmfit


@pytest.mark.parametrize(
    "labels", [(0, 1), (2, 5), (0.5, 1.5), (False, True), ("0", "1"), ("<5", "6"), ("well", "ill")]
)
def test_predictions_equal_the_targets_own_values(labels):
    x = np.arange(40) % 7
    table = pd.DataFrame({"x": x, "y": [labels[int(value > 3)] for value in x]})
    model = train(load_dataset(table, "y", positive=labels[1]), method="rank").model
    model = Model.model_validate_json(model.model_dump_json())
    assert [(label, type(label)) for label in model.predict(table)] == [
        (y, type(y)) for y in table.y.tolist()
    ]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"positive": "row"}, ("negative", "ROW")),
        ({"positive": "row,run"}, ("negative", "positive")),
        ({"positive": "row,run", "negative": "sit"}, ("sit", "positive")),
        ({"positive": "negative"}, ("other", "negative")),
    ],
)
def test_a_side_of_one_label_is_called_by_it(options, names):
    table = pd.DataFrame({"x": np.arange(40) % 7, "y": ["ROW", "run", "sit", "negative"] * 10})
    model = train(load_dataset(table, "y", **options), method="rank").model
    assert f'NEGATIVE_NAME "{names[0]}"' in header(model)
    assert f'POSITIVE_NAME "{names[1]}"' in header(model)


def test_a_label_that_one_patient_has_is_negative_and_never_named(folder):
    table = clinic().assign(died=lambda table: table.died.map({0: "home", 1: "died"}))
    table.loc[table.died.eq("home").idxmax(), "died"] = "moved to Quagga Street"
    table.to_csv("clinic.csv", index=False)
    runs = [
        firmfit("train clinic.csv --target died -o new.json", status=2),
        firmfit("train clinic.csv --target died --positive died --method rank -o new.json"),
        firmfit("rank clinic.csv --target died --positive died"),
        firmfit("evaluate heart.json clinic.csv", status=2),
    ]
    texts = [(folder / "new.json").read_text(), *(run.stdout + run.stderr for run in runs)]
    assert not any("Quagga" in text for text in texts)
    assert "1 too rare to be named" in runs[0].stderr
    model = Model.load("new.json")
    found = evaluate(model, table)
    assert (found.overall.rows, found.truth.sum()) == (300, clinic().died.sum())
    with pytest.raises(InputError, match='does not know: "away"'):
        evaluate(model, table.replace("home", "away"))


@pytest.mark.parametrize("spelling", ["{}", "{}.0", '" {}"'])
def test_a_files_whole_numbers_are_numbers(tmp_path, spelling):
    (tmp_path / "t.csv").write_text(
        "x,y\n" + "".join(f"{x % 7},{spelling.format(int(x % 7 > 3))}\n" for x in range(40))
    )
    model = train(load_dataset(tmp_path / "t.csv", "y"), method="rank").model
    assert [(label, type(label)) for label in model.predict([[1], [6]])] == [(0, int), (1, int)]


def test_labels_that_differ_only_by_case_are_not_merged():
    with pytest.raises(InputError, match="differ only by case"):
        load_dataset(clinic().assign(died=["BB", "Bb", "bb"] * 100), "died", positive="bb")


def test_truth_values_in_a_csv_are_predicted_as_pandas_reads_them(tmp_path):
    x = np.arange(40) % 7
    pd.DataFrame({"x": x, "y": x > 3}).to_csv(tmp_path / "t.csv", index=False)
    table = pd.read_csv(tmp_path / "t.csv")
    assert (train(load_dataset(tmp_path / "t.csv", "y"), method="rank").model.predict(table) == table.y).all()


def test_rare_labels_are_not_taken_for_negative_when_no_positive_is_left():
    table = clinic().assign(died=lambda table: table.died.map({0: "well", 1: "ill"}))
    table.loc[:1, "died"] = "il"
    model = train(load_dataset(table, "died", positive="ill"), method="rank").model
    diagnoses = table.died.where(table.died != "ill", [f"disease {row}" for row in table.index])
    with pytest.raises(InputError, match="too rare to be named"):
        evaluate(model, table.assign(died=diagnoses))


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
