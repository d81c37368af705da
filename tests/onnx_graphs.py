"""Small networks in the forms that PyTorch, tf2onnx and skl2onnx write, and onnxruntime's answers for them."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reads this on import

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

_ML_OPERATORS = {"Scaler", "ZipMap", "ArrayFeatureExtractor", "TreeEnsembleClassifier"}


class Builder:
    """Each method gives the name of the tensor that it makes."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        self.nodes, self.constants, self.inputs = [], [], []

    def input(self, name, shape, kind=TensorProto.FLOAT):
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, values, dtype=np.float32):
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape):
        return self.constant(self.random.normal(0, 0.5, shape))

    def positive(self, count):
        return self.constant(self.random.uniform(0.5, 1.5, count))

    def inline(self, values):
        return self.add("Constant", value=numpy_helper.from_array(np.array(values, np.int64)))

    def add(self, operator, *inputs, domain=None, **settings):
        domain = "ai.onnx.ml" if operator in _ML_OPERATORS else domain
        self.nodes.append(
            helper.make_node(operator, inputs, [f"t{len(self.nodes)}"], domain=domain, **settings)
        )
        return self.nodes[-1].output[0]

    def model(self, *outputs):
        declared = list(map(helper.make_empty_tensor_value_info, outputs))
        graph = helper.make_graph(self.nodes, "synthetic", self.inputs, declared, self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def pytorch(X, outputs, end=None, batch=1):
    """A `batch` of None is of any size, for which x.view(x.size(0), -1) asks for the shape."""
    graph, width = Builder(), X.shape[1]
    x = graph.add("Sub", graph.input("input.1", [batch, width]), graph.constant(X.mean()))
    x = graph.add("Div", x, graph.constant(X.std()))
    if batch:
        shape = graph.inline([batch, -1])
    else:
        rows = graph.add("Gather", graph.add("Shape", x), graph.inline(0))
        shape = graph.add(
            "Concat", graph.add("Unsqueeze", rows, graph.inline([0])), graph.inline([-1]), axis=0
        )
    x = graph.add("Flatten", graph.add("Reshape", x, shape))
    x = graph.add("Gemm", x, graph.weights(8, width), graph.weights(8), transB=1, alpha=0.5, beta=2.0)
    statistics = graph.weights(8), graph.add("Identity", graph.positive(8))
    x = graph.add("BatchNormalization", x, graph.positive(8), graph.weights(8), *statistics, epsilon=0.1)
    x = graph.add("Dropout", graph.add("Relu", x))
    x = graph.add("Relu", graph.add("MatMul", x, graph.add("Transpose", graph.weights(6, 8))))
    x = graph.add("Gemm", x, graph.weights(outputs, 6), graph.weights(outputs), transB=1)
    x = graph.add("Add", x, graph.constant(0.25))  # so that one output takes both signs
    x = graph.add(end, x) if end else x
    return graph.model(graph.add("Squeeze", x, graph.inline([-1])) if outputs == 1 else x)


def keras(X, outputs, end=None):
    graph, width = Builder(1), X.shape[1]
    x = graph.add("Cast", graph.input("keras_tensor", ["n", width], TensorProto.DOUBLE), to=TensorProto.FLOAT)
    x = graph.add("Sub", x, graph.constant([X.mean()]))
    x = graph.add("Mul", x, graph.add("Reciprocal", graph.add("Sqrt", graph.constant([X.var()]))))
    x = graph.add("Relu", graph.add("Add", graph.add("MatMul", x, graph.weights(width, 8)), graph.weights(8)))
    x = graph.add("Sub", graph.weights(8), graph.add("Mul", graph.positive(8), x))
    x = graph.add("Add", graph.add("MatMul", x, graph.weights(8, outputs)), graph.weights(outputs))
    return graph.model(graph.add(end, x) if end else x)


def skl2onnx(X, labels):
    """Of a DataFrame, with an input for each column. Its outputs are the label and a mapping of probabilities."""
    graph, width = Builder(2), X.shape[1]
    x = graph.add("Concat", *(graph.input(name.replace(" ", "_"), [None, 1]) for name in X), axis=1)
    scaled = graph.add("Scaler", x, offset=X.mean().tolist(), scale=(1 / X.std()).tolist())
    x = graph.add("ArrayFeatureExtractor", scaled, graph.constant(range(width)[::-1], np.int64))
    x = graph.add(
        "Relu", graph.add("Add", graph.add("MatMul", x, graph.weights(width, 8)), graph.weights(1, 8))
    )
    if len(labels) == 2:
        positive = graph.add("Sigmoid", graph.add("MatMul", x, graph.weights(8, 1)))
        x = graph.add("Concat", graph.add("Sub", graph.constant(1), positive), positive, axis=1)
    else:
        x = graph.add("Softmax", graph.add("MatMul", x, graph.weights(8, len(labels))))
    label = graph.add("ArrayFeatureExtractor", graph.constant(labels, object), graph.add("ArgMax", x, axis=1))
    label = graph.add("Identity", graph.add("Reshape", label, graph.constant([-1], np.int64)))
    return graph.model(label, graph.add("ZipMap", x, classlabels_strings=labels))


def save(model, path):
    onnx.save(model, path)
    return path


def run(model, X):
    """Each of its outputs, for the rows of a DataFrame. A fixed size of batch must divide their number."""
    session = onnxruntime.InferenceSession(model.SerializeToString())
    inputs = session.get_inputs()
    size = inputs[0].shape[0] if isinstance(inputs[0].shape[0], int) else len(X)
    rows = X.to_numpy(np.float64 if "double" in inputs[0].type else np.float32)
    answers = []
    for batch in np.split(rows, len(rows) // size):
        columns = np.split(batch, len(inputs), axis=1)
        answers.append(session.run(None, {each.name: own for each, own in zip(inputs, columns, strict=True)}))
    return [np.concatenate(parts) for parts in zip(*answers, strict=True)]
