"""ONNX networks, against onnxruntime."""

import numpy as np
import onnx
import pandas as pd
import pytest
from scipy.special import expit, softmax

from firmfit.host_tools import verify
from firmfit.trainer import import_model
from firmfit.trainer.errors import InputError
from onnx_graphs import Builder, keras, pytorch, run, save, skl2onnx
from support import ROOT, clinic

EXPORTED = ROOT / "tests" / "exported"


def measurements(rows, seed):
    table = clinic(rows, seed)[["age", "sodium", "creatinine", "balance"]].fillna(137)
    return table.rename(columns={"balance": "fluid balance"})


X = measurements(400, 0)
UNSEEN = measurements(2000, 1).clip(X.min(), X.max(), axis=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.onnx"


def assert_same_answers(model, probabilities, labels=None):
    if probabilities.size == len(UNSEEN):
        probabilities = np.column_stack([1 - probabilities, probabilities])
    labels = probabilities.argmax(axis=1) if labels is None else labels
    assert len(set(labels)) > 1
    assert np.mean(model.predict(UNSEEN, integer=True) == labels) >= 0.999
    assert np.abs(model.probabilities(model.results(UNSEEN, integer=True)) - probabilities).max() < 0.005


@pytest.mark.parametrize(
    ("name", "task", "link"),
    [
        ("torch_sigmoid", None, np.asarray),
        ("torch_logit", "binary", expit),
        ("torch_second_class", None, np.asarray),
        ("torch_log_softmax", None, np.exp),
        ("keras_sigmoid", None, np.asarray),
        ("keras_softmax", None, np.asarray),
    ],
)
def test_a_real_export_answers_as_onnxruntime(name, task, link):
    model = import_model(EXPORTED / f"{name}.onnx", X, task=task).model
    assert_same_answers(model, link(run(onnx.load(EXPORTED / f"{name}.onnx"), UNSEEN)[0]))


def test_the_constants_that_keras_leaves_out_are_named():
    with pytest.raises(InputError, match=r"not in the file.*Normalization.*Rescaling"):
        import_model(EXPORTED / "keras_normalization.onnx", X)


@pytest.mark.parametrize(
    ("graph", "task", "link"),
    [
        (pytorch(X, 2, "LogSoftmax", batch=16), None, np.exp),
        (keras(X, 4), "multiclass", lambda logits: softmax(logits, axis=1)),
    ],
    ids=["torch", "keras"],
)
def test_rarer_forms_of_the_operators(graph, task, link, path):
    assert_same_answers(import_model(save(graph, path), X, task=task).model, link(run(graph, UNSEEN)[0]))


@pytest.mark.parametrize("labels", [["ill", "well"], ["urgent", "home", "observe"]])
def test_skl2onnx_brings_its_own_labels_and_column_names(labels, path):
    graph, positive = skl2onnx(X, labels), "well" if len(labels) == 2 else None
    model = import_model(save(graph, path), X.iloc[:, ::-1].assign(other=1), positive=positive).model
    answers, mappings = run(graph, UNSEEN)
    assert_same_answers(model, pd.DataFrame(list(mappings))[labels].to_numpy(), answers)
    assert verify(model, board="native").passed


@pytest.mark.parametrize("end", [None, "Relu"])
def test_a_value_is_within_the_bound(end, path):
    graph = keras(X, 1, end)
    values = run(graph, UNSEEN)[0].ravel()
    model = import_model(save(graph, path), X.assign(dose=run(graph, X)[0].round(2)), target="dose").model
    errors = np.abs(model.predict(UNSEEN, integer=True) - values)
    assert errors.max() <= model.certificate.error + 1e-5 < 0.02 * values.std()


def test_a_gap_takes_the_median(path):
    graph, gapped = keras(X, 1, "Sigmoid"), X.assign(sodium=X.sodium.mask(X.index % 10 == 0))
    imported = import_model(save(graph, path), gapped)
    assert (imported.agreement.rows, imported.agreement.with_gaps) == (360, 40)
    results = imported.model.results(gapped, integer=True)
    wanted = run(graph, gapped.fillna(gapped.median()))[0].ravel()
    assert np.abs(imported.model.probability(results) - wanted).max() < 0.005


def test_a_bare_output_needs_its_task(path):
    graph = pytorch(X, 1)
    logits = run(graph, X)[0]
    save(graph, path)
    with pytest.raises(InputError, match="--task binary if it is a logit, or --task regression"):
        import_model(path, X)
    with pytest.raises(InputError, match="cannot be multiclass"):
        import_model(path, X, task="multiclass")
    with pytest.raises(InputError, match="does not show what the network's outputs mean"):
        import_model(path, X.assign(stage=X.index % 5), target="stage")
    imported = import_model(path, X.assign(ill=logits > 0), target="ill")
    assert list(imported.model.predict(X)) == list(logits > 0)
    assert "taken for logits" in " ".join(imported.notes)


def test_an_output_that_was_fitted_to_0_and_1_is_not_taken_for_a_logit(path):
    graph = Builder()
    x = graph.add("MatMul", graph.input("x", [None, 1]), graph.constant([[1 / 55]]))
    save(graph.model(graph.add("Sub", x, graph.constant(40 / 55))), path)
    with pytest.raises(InputError, match="does not show"):
        import_model(path, X[["age"]].assign(old=X.age > 67), target="old")


def _both_probabilities(graph, logit):
    second = graph.add("Sigmoid", logit)
    return graph.add("Concat", graph.add("Sub", graph.constant(1), second), second, axis=1)


def _standardised(graph):
    centred = graph.add("Sub", graph.input("x", [None, 4]), graph.constant(X.mean()))
    return graph.add("Div", centred, graph.constant(X.std()))


def test_a_vector_of_weights_and_a_second_head_that_is_named(path):
    graph = Builder()
    x = _standardised(graph)
    chance, dose = graph.add("Sigmoid", graph.add("MatMul", x, graph.weights(4))), graph.add("Relu", x)
    imported = import_model(save(graph.model(chance, dose), path), X)
    assert_same_answers(imported.model, run(graph.model(chance), UNSEEN)[0])
    assert f'left out: "{dose}"' in " ".join(imported.notes)


def test_of_a_sigmoid_and_its_complement_only_the_sigmoid_may_stand_alone(path):
    graph = Builder()
    both = _both_probabilities(graph, graph.add("MatMul", _standardised(graph), graph.weights(4, 1)))
    second = graph.model(graph.add("Gather", both, graph.inline(1), axis=1))
    assert_same_answers(import_model(save(second, path), X).model, run(second, UNSEEN)[0])
    first = graph.model(graph.add("Gather", both, graph.inline(0), axis=1))
    with pytest.raises(InputError, match="only that of the second of two"):
        import_model(save(first, path), X)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda g, x: g.add("Erf", g.add("Tanh", x)), 'not supported: "Erf", "Tanh"'),
        (lambda g, x: g.add("Relu", x, domain="com.example"), 'not supported: "com.example.Relu"'),
        (lambda g, x: g.add("TreeEnsembleClassifier", x), "TreeEnsembleClassifier.*Model.from_estimator"),
        (lambda g, x: g.add("Sqrt", x), "Sqrt .* only on constants"),
        (lambda g, x: g.add("Add", x, g.add("Relu", x)), "Add .* joins two branches"),
        (lambda g, x: g.add("Concat", x, g.add("Relu", x), axis=1), "Concat .* joins two branches"),
        (lambda g, x: g.add("Div", g.constant(1), x), "Div .* divides by an input"),
        (lambda g, x: g.add("Sigmoid", x), "Sigmoid .* has 4 units"),
        (
            lambda g, x: g.add("Mul", g.add("Softmax", x), g.constant(2)),
            "Mul .* follows a Sigmoid or a Softmax",
        ),
        (lambda g, x: g.add("Gather", g.add("Softmax", x), g.inline(3), axis=1), "Gather .* leaves out"),
        (lambda g, x: g.add("Gather", x, g.inline(0)), "Gather .* does not act on all the units of one row"),
        (lambda g, x: g.add("Softmax", x, axis=0), "Softmax .* does not act on all the units of one row"),
        (lambda g, x: g.add("Cast", x, to=onnx.TensorProto.INT32), "Cast .* rounds"),
        (
            lambda g, x: g.add("Dropout", x, g.constant(0.5), g.constant(True, bool)),
            "Dropout .* training mode",
        ),
        (lambda g, x: g.add("MatMul", x, g.weights(4, 3000)), "3,000 units, and the limit is 2,048"),
        (lambda g, x: g.add("Add", x, g.constant(np.nan)), "NaN or infinite"),
    ],
)
def test_what_is_no_chain_of_dense_layers_is_refused_by_name(make, message, path):
    graph = Builder()
    save(graph.model(make(graph, graph.input("x", [None, 4]))), path)
    with pytest.raises(InputError, match=message):
        import_model(path, X)


@pytest.mark.parametrize("is_in_node", [False, True])
def test_weights_in_another_file_are_not_read(is_in_node, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    graph = Builder()
    weights = onnx.numpy_helper.from_array(np.ones((4, 1), np.float32), "w")
    matrix = graph.add("Constant", value=weights) if is_in_node else graph.constant(np.ones((4, 1)))
    model = graph.model(graph.add("Sigmoid", graph.add("MatMul", graph.input("x", [None, 4]), matrix)))
    onnx.save(model, path, save_as_external_data=True, size_threshold=0, convert_attribute=True)
    assert len(list(path.parent.iterdir())) == 2
    with pytest.raises(InputError, match=r"keeps its weights in another file.*external_data=False"):
        import_model(path, X)
