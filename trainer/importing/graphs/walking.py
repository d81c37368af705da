"""Following an ONNX graph from its inputs to its outputs. Damage raises one of Python's own errors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from ...errors import InputError
from ...model.model import MAX_INPUTS
from ...support.frozen import require
from ...tables.cells import quoted
from .operators import FLOATS, FOR_CONSTANTS, OPERATORS, Call, Tensor, UnsupportedUseError
from .tensors import Answer, Units

_SUPPORTED = (
    "firmfit reads dense layers with ReLU, scaling, batch normalisation and a final sigmoid or softmax."
)
_MOST_NODES = 5_000
_LARGEST_BATCH = 4_096
_IR_VERSION = 10  # it has all that these operators need, and every onnxruntime since 1.18 reads it
_PLAIN_SETTINGS = {
    getattr(onnx.AttributeProto, kind)
    for kind in ("FLOAT", "FLOATS", "INT", "INTS", "STRING", "STRINGS", "TENSOR")
}


@dataclass(frozen=True)
class GraphInput:
    name: str
    shape: tuple[int, ...]  # of one batch
    columns: slice  # of the table
    dtype: Any


@dataclass(frozen=True)
class Graph:
    inputs: list[GraphInput]
    # The number of rows that it must be given at once, if that is fixed.
    batch: int | None
    last: Units
    last_name: str
    # None if nothing in it shows that `last` are logits.
    answer: Answer | None
    # Its outputs that are neither `last` nor made of it.
    other_outputs: list[str]
    # For onnxruntime: what was checked here and nothing else, with `last` and any probabilities as its outputs.
    checked: bytes


def read_graph(source: str, data: bytes) -> Graph:
    try:
        model = onnx.ModelProto.FromString(data)
    except DecodeError as error:
        raise ValueError("it is no protobuf") from error
    graph = model.graph
    opsets = {_domain(each.domain): each.version for each in model.opset_import}
    require(graph.node and graph.output and opsets, "a part is lost")
    _check_operators(source, graph)
    tensors: dict[str, Tensor] = {each.name: _constant(source, each) for each in graph.initializer}
    # Old exporters list the weights among the inputs.
    declared = [each for each in graph.input if each.name not in tensors]
    batch, inputs = _inputs(source, declared)
    identity = np.eye(inputs[-1].columns.stop)
    for input in inputs:
        weights = identity[input.columns]
        tensors[input.name] = Units(input.shape, weights, np.zeros(len(weights)))
    with np.errstate(all="ignore"):
        for node in graph.node:
            given = [tensors[name] if name else None for name in node.input]
            require(node.output[0] not in tensors, "a tensor is made twice")
            tensors[node.output[0]] = _apply(source, Call(node, given, opsets, batch or 1))

    given_out = {each.name: tensors[each.name] for each in graph.output}
    last_name, last, answer = _ending(source, given_out)
    others = [name for name, tensor in given_out.items() if isinstance(tensor, Units) and tensor is not last]
    if not all(np.isfinite(part).all() for layer in last.layers for part in (layer.weights, layer.biases)):
        raise InputError(f"{source} has weights that are NaN or infinite. Train it again.")
    wanted = [last_name, answer.probabilities_name] if answer and answer.probabilities_name else [last_name]
    outputs = list(map(onnx.helper.make_empty_tensor_value_info, wanted))
    checked = onnx.helper.make_model(
        onnx.helper.make_graph(graph.node, "checked", declared, outputs, graph.initializer),
        opset_imports=model.opset_import,
        ir_version=_IR_VERSION,
    )
    return Graph(inputs, batch, last, last_name, answer, others, checked.SerializeToString())


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _operator(node: onnx.NodeProto) -> str:
    return f"{node.domain}.{node.op_type}" if _domain(node.domain) else str(node.op_type)


def _check_operators(source: str, graph: onnx.GraphProto) -> None:
    """Before anything is evaluated."""
    known = OPERATORS.keys() | FOR_CONSTANTS
    if others := sorted({_operator(node) for node in graph.node} - known):
        way_on = "Export a network of those alone."
        if any(name.startswith("ai.onnx.ml.") for name in others):
            way_on = "For other models, give the fitted estimator to Model.from_estimator in Python."
        raise InputError(
            f"{source} has operators that are not supported: {', '.join(map(quoted, others))}. {_SUPPORTED} {way_on}"
        )
    if len(graph.node) > _MOST_NODES:
        raise InputError(f"{source} has {len(graph.node):,} operators, and the limit is {_MOST_NODES:,}.")
    for node in graph.node:
        for setting in node.attribute:
            require(setting.type in _PLAIN_SETTINGS, "a node holds a graph or a sparse tensor")
            _check_inside(source, setting.t)


def _check_inside(source: str, tensor: onnx.TensorProto) -> None:
    if tensor.data_location != onnx.TensorProto.DEFAULT or tensor.external_data:
        raise InputError(
            f"{source} keeps its weights in another file, and firmfit reads no file that a model points to. Export "
            "it whole, as torch.onnx.export(..., external_data=False) does, or join the two files with "
            'onnx.save(onnx.load("model.onnx"), "whole.onnx").'
        )


def _constant(source: str, tensor: onnx.TensorProto) -> Tensor:
    _check_inside(source, tensor)
    return onnx.numpy_helper.to_array(tensor)


def _inputs(source: str, declared: list[onnx.ValueInfoProto]) -> tuple[int | None, list[GraphInput]]:
    """The fixed size of a batch, if any. Each input takes the next columns."""
    inputs: list[GraphInput] = []
    batches, start = set(), 0
    for each in declared:
        kind = each.type.tensor_type
        # An axis of any length has a size of 0 or -1.
        sizes = [max(0, axis.dim_value) for axis in kind.shape.dim]
        # A lone axis is one row, unless it is of any length.
        batch, row = (1, sizes) if len(sizes) == 1 and sizes[0] else (sum(sizes[:1]), sizes[1:])
        if kind.elem_type not in FLOATS or not sizes or not all(row) or batch > _LARGEST_BATCH:
            raise InputError(
                f"{source}: the input {quoted(each.name)} is not a fixed number of floats for each row. Export it "
                "with float32 inputs whose shape is (1, columns)."
            )
        end = start + math.prod(row)
        if end > MAX_INPUTS:
            raise InputError(f"{source} takes {end:,} numbers for each row, and the limit is {MAX_INPUTS:,}.")
        shape = tuple(size or 1 for size in sizes)
        inputs.append(GraphInput(each.name, shape, slice(start, end), FLOATS[kind.elem_type]))
        batches.add(batch)
        start = end
    if len(batches) > 1:
        raise InputError(
            f"{source} has inputs that are no rows, such as {quoted(declared[-1].name)}, and their values are not in "
            "the file. Keras does that with Normalization on TensorFlow. Use Rescaling(scale, offset) in its place, "
            "or export it with KERAS_BACKEND=torch."
        )
    (batch,) = batches
    return batch or None, inputs


def _apply(source: str, call: Call) -> Tensor:
    operator = _operator(call.node)
    if not any(isinstance(tensor, Units | Answer) for tensor in call.given):
        return call.evaluate()
    try:
        if operator not in OPERATORS:
            raise UnsupportedUseError("is supported only on constants")
        return OPERATORS[operator](call)
    except UnsupportedUseError as error:
        place = quoted(call.node.name or call.node.output[0])
        raise InputError(f"{source}: the operator {operator} at {place} {error}. {_SUPPORTED}") from error


def _ending(source: str, outputs: dict[str, Tensor]) -> tuple[str, Units, Answer | None]:
    """The last layer, and the fullest answer that is made of it. Plain outputs beside an answer are passed over."""
    answers = [tensor for tensor in outputs.values() if isinstance(tensor, Answer)]
    if len({answer.logits_name for answer in answers}) == 1:
        answer = max(answers, key=lambda each: (each.labels is not None, each.kind != "complement"))
        if answer.kind == "complement":
            raise InputError(f"{source} ends in 1 less a Sigmoid. Export it with the Sigmoid as its output.")
        return answer.logits_name, answer.logits, answer
    (name, last), *others = outputs.items()
    if others or not isinstance(last, Units):
        raise InputError(
            f"{source} has the outputs {', '.join(map(quoted, outputs))}, and a model predicts one thing. Export it "
            "with one output."
        )
    return name, last, None
