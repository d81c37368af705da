"""What each supported operator makes of the tensors that it is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator

from ...scorers.network.layers import MOST_LAYERS, MOST_UNITS
from ...support.arrays import Floats
from ...support.frozen import require
from .tensors import Answer, Units

Tensor = NDArray[Any] | Units | Answer

FLOATS: dict[int, Any] = {onnx.TensorProto.FLOAT: np.float32, onnx.TensorProto.DOUBLE: np.float64}
_DEFAULT_EPSILON = 1e-5  # of BatchNormalization


class UnsupportedUseError(Exception):
    """Its text follows the operator's name in a message."""


@dataclass(frozen=True)
class Call:
    node: onnx.NodeProto
    given: list[Any]  # a Tensor for each of its inputs, or None for one that is left out
    opsets: dict[str, int]
    batch: int

    def setting(self, name: str, default: Any) -> Any:
        values = (onnx.helper.get_attribute_value(each) for each in self.node.attribute if each.name == name)
        return next(values, default)

    def optional(self, index: int) -> Any:
        return self.given[index] if index < len(self.given) else None

    def evaluate(self) -> NDArray[Any]:
        """By ONNX's own Python, with zeros for any units."""
        feeds = {
            name: np.zeros(tensor.shape, np.float32) if isinstance(tensor, Units) else tensor
            for name, tensor in zip(self.node.input, self.given, strict=True)
        }
        try:
            return np.asarray(ReferenceEvaluator(self.node, opsets=self.opsets).run(None, feeds)[0])  # type: ignore[index]
        except (RuntimeError, AssertionError) as error:
            raise ValueError("a node cannot be evaluated") from error

    def units(self, index: int = 0) -> Units:
        """The one input that is not a constant."""
        tensor = self.given[index]
        if isinstance(tensor, Answer):
            raise UnsupportedUseError("follows a Sigmoid or a Softmax, which may only end the network")
        if sum(isinstance(other, Units | Answer) for other in self.given) > 1:
            raise UnsupportedUseError("joins two branches, and the layers must form one chain")
        if not isinstance(tensor, Units):
            raise UnsupportedUseError("has a constant where the layer before it should be")
        return tensor

    def flat_units(self, axis: int = -1) -> Units:
        """The same for an operator that acts along an axis."""
        units = self.units()
        _check_axis(units, axis)
        return units

    def per_unit(self, units: Units, constant: Any) -> Floats:
        """A constant as it is broadcast over the units."""
        spread = np.asarray(constant, dtype=np.float64) + np.zeros(units.shape)
        rows = spread.reshape(self.batch, -1)
        if rows.shape[1] != units.count or not np.array_equal(rows[1:], rows[:-1], equal_nan=True):
            raise UnsupportedUseError("has a constant that is not one number for each unit")
        first: Floats = rows[0]
        return first


def _check_axis(units: Units, axis: int) -> None:
    if not units.is_flat or axis not in (-1, len(units.shape) - 1):
        raise UnsupportedUseError("does not act on all the units of one row")


def check_units(count: int) -> None:
    if count > MOST_UNITS:
        raise UnsupportedUseError(f"has {count:,} units, and the limit is {MOST_UNITS:,}")


# Layers


def _product(units: Units, matrix: Any) -> Units:
    columns = np.asarray(matrix, dtype=np.float64)
    if columns.ndim != 2:
        raise UnsupportedUseError("has weights that are not one matrix")
    check_units(columns.shape[1])
    return units.times(columns)


def _matmul(call: Call) -> Units:
    units, weights = call.flat_units(), call.given[1]
    if weights.ndim == 1:  # as in x @ w, which gives one number for each row
        return replace(_product(units, weights[:, np.newaxis]), shape=units.shape[:-1])
    return _product(units, weights)


def _gemm(call: Call) -> Units:
    if call.setting("transA", 0):
        raise UnsupportedUseError("transposes its rows")
    units, matrix, biases = call.flat_units(), call.given[1], call.optional(2)
    product = _product(
        units, call.setting("alpha", 1.0) * (matrix.T if call.setting("transB", 0) else matrix)
    )
    if biases is None:
        return product
    return product.shifted(call.setting("beta", 1.0) * call.per_unit(product, biases))


def _relu(call: Call) -> Units:
    units = call.units()
    if len(units.layers) >= MOST_LAYERS:
        raise UnsupportedUseError(f"makes the network deeper than the limit of {MOST_LAYERS} layers")
    return units.rectified()


# Scaling


def _arithmetic(call: Call) -> Tensor:
    operator, (first, second) = call.node.op_type, call.given
    is_from_one = operator == "Sub" and isinstance(first, np.ndarray) and first.size == 1 and first == 1
    if is_from_one and isinstance(second, Answer) and second.kind == "sigmoid":
        return replace(second, kind="complement")
    is_constant_first = isinstance(first, np.ndarray)
    units, constant = (call.units(1), first) if is_constant_first else (call.units(0), second)
    numbers = call.per_unit(units, constant)
    units = replace(units, shape=np.broadcast_shapes(units.shape, constant.shape))
    if operator == "Add":
        return units.shifted(numbers)
    if operator == "Mul":
        return units.scaled(numbers)
    if operator == "Sub":
        if is_constant_first:
            return units.scaled(np.full(units.count, -1.0)).shifted(numbers)
        return units.shifted(-numbers)
    if is_constant_first or not numbers.all():
        raise UnsupportedUseError("divides by an input, or by zero")
    return units.scaled(1 / numbers)


def _scaler(call: Call) -> Units:
    units = call.flat_units()
    offsets, factors = call.setting("offset", [0.0]), call.setting("scale", [1.0])
    return units.shifted(-call.per_unit(units, offsets)).scaled(call.per_unit(units, factors))


def _batch_normalisation(call: Call) -> Units:
    if call.setting("training_mode", 0) or len(call.node.output) > 1:
        raise UnsupportedUseError("was exported in training mode")
    units = call.units()
    # Its constants lie along the second axis.
    trailing = (1,) * (len(units.shape) - 2)
    gain, offset, mean, variance = (
        call.per_unit(units, own.reshape(-1, *trailing)) for own in call.given[1:]
    )
    factors = gain / np.sqrt(variance + call.setting("epsilon", _DEFAULT_EPSILON))
    return units.shifted(-mean).scaled(factors).shifted(offset)


# Operators that change no number


def _identity(call: Call) -> Tensor:
    tensor: Tensor = call.given[0]
    return tensor


def _dropout(call: Call) -> Units:
    units = call.units()
    if call.optional(2):
        raise UnsupportedUseError("was exported in training mode")
    return units


def _cast(call: Call) -> Tensor:
    tensor: Tensor = call.given[0]
    is_label = isinstance(tensor, Answer) and tensor.kind in ("index", "label")
    if not is_label and call.setting("to", None) not in FLOATS:
        raise UnsupportedUseError("rounds to less than a float32")
    return tensor


def _reshape(call: Call) -> Tensor:
    """The numbers keep their order, so each row's stay together."""
    if isinstance(call.given[0], Answer):
        return call.given[0]
    return replace(call.units(), shape=call.evaluate().shape)


def _shape(call: Call) -> Tensor:
    call.units()
    return call.evaluate()


def _concat(call: Call) -> Tensor:
    """Columns that were scaled apart, or the probabilities of two classes."""
    first, *others = call.given
    kinds = [getattr(tensor, "kind", None) for tensor in call.given]
    if kinds == ["complement", "sigmoid"] and first.logits is others[0].logits:
        _check_axis(first.logits, call.setting("axis", 0))
        answer: Answer = replace(first, kind="probabilities")
        return answer
    if not all(isinstance(tensor, Units) and not tensor.hidden for tensor in call.given):
        raise UnsupportedUseError("joins two branches, and the layers must form one chain")
    for units in call.given:
        _check_axis(units, call.setting("axis", 0))
    count = sum(units.count for units in call.given)
    check_units(count)
    weights, biases = [units.weights for units in call.given], [units.biases for units in call.given]
    return Units((*first.shape[:-1], count), np.vstack(weights), np.concatenate(biases))


def _extract(call: Call) -> Tensor:
    """Some of the columns, or the label of a class."""
    array, indices = call.given
    if isinstance(indices, Answer) and indices.kind == "index" and isinstance(array, np.ndarray):
        require(array.shape == (max(2, indices.logits.count),), "a label for each class")
        return replace(indices, kind="label", labels=array.tolist())
    return _chosen(call.flat_units(), indices)


def _gather(call: Call) -> Tensor:
    """x[:, 0] in PyTorch: some of the units, or the probability of the second of two classes."""
    (tensor, indices), axis = call.given, call.setting("axis", 0)
    if isinstance(tensor, Answer) and isinstance(indices, np.ndarray):
        _check_axis(tensor.logits, axis)
        count = 1 if tensor.kind == "sigmoid" else max(2, tensor.logits.count)
        is_last = indices.ravel().tolist() in ([count - 1], [-1])
        if tensor.kind not in ("sigmoid", "probabilities") or count > 2 or not is_last:
            raise UnsupportedUseError(
                "leaves out probabilities, and only that of the second of two may stand alone"
            )
        return tensor
    units = call.flat_units(axis)
    return replace(_chosen(units, indices), shape=(*units.shape[:-1], *indices.shape))


def _chosen(units: Units, indices: Any) -> Units:
    check_units(indices.size)
    return units.times(np.eye(units.count)[:, indices.ravel()])


# The end


def _sigmoid(call: Call) -> Answer:
    units = call.units()
    if units.count > 1:
        raise UnsupportedUseError(f"has {units.count:,} units, and may only end the network with one")
    return Answer("sigmoid", units, call.node.input[0], call.node.output[0])


def _softmax(call: Call) -> Answer:
    units = call.flat_units(call.setting("axis", -1))
    if units.count == 1:
        raise UnsupportedUseError("has one unit, and so always gives the same answer")
    probabilities = call.node.output[0] if call.node.op_type == "Softmax" else None
    return Answer("probabilities", units, call.node.input[0], probabilities)


def _argmax(call: Call) -> Answer:
    tensor, axis = call.given[0], call.setting("axis", 0)
    if isinstance(tensor, Answer) and tensor.kind == "probabilities":
        _check_axis(tensor.logits, axis)
        return replace(tensor, kind="index")
    units = call.flat_units(axis)
    if units.count == 1:
        raise UnsupportedUseError("has one unit, and so always gives the same answer")
    return Answer("index", units, call.node.input[0])


# Those of the domain ai.onnx.ml have its name before theirs.
OPERATORS: dict[str, Callable[[Call], Tensor]] = {
    "Gemm": _gemm,
    "MatMul": _matmul,
    "Relu": _relu,
    **dict.fromkeys(["Add", "Sub", "Mul", "Div"], _arithmetic),
    "ai.onnx.ml.Scaler": _scaler,
    "BatchNormalization": _batch_normalisation,
    **dict.fromkeys(["Identity", "ai.onnx.ml.ZipMap"], _identity),
    "Dropout": _dropout,
    "Cast": _cast,
    **dict.fromkeys(["Reshape", "Flatten", "Squeeze", "Unsqueeze"], _reshape),
    "Shape": _shape,
    "Concat": _concat,
    "ai.onnx.ml.ArrayFeatureExtractor": _extract,
    "Gather": _gather,
    "Sigmoid": _sigmoid,
    **dict.fromkeys(["Softmax", "LogSoftmax"], _softmax),
    "ArgMax": _argmax,
}
# What exporters leave undone of their arithmetic on weights and shapes.
FOR_CONSTANTS = {"Constant", "Transpose", "Sqrt", "Reciprocal", "Neg", "Max", "Slice"}
