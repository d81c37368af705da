"""An ONNX file as a source's last step, with onnxruntime as the truth of the self-check."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np

from ...errors import InputError
from ...support.arrays import Floats
from ...tables.cells import quoted
from ..foreign import Foreign, as_probabilities, as_scores, library, refusing_damage
from ..protocol import as_matrix
from ..structures import Dense, Layers

if TYPE_CHECKING:
    from .walking import Graph

_ONLY_FATAL = 4  # of onnxruntime's levels of logging


class Onnx(Foreign):
    method = "ONNX"
    is_single = True
    takes_gaps = False

    def __init__(self, graph: "Graph", session: Any) -> None:
        self._graph, self._session = graph, session
        self.width, self.raw_outputs = graph.inputs[-1].columns.stop, graph.last.count
        # skl2onnx makes an input of each column of a DataFrame. The name of a lone input says nothing.
        if len(graph.inputs) == self.width > 1:
            self.column_names = [input.name for input in graph.inputs]
        self.is_task_open, self.classes = graph.answer is None, None
        if graph.answer:
            indices = list(range(max(2, self.raw_outputs)))
            self.classes = graph.answer.labels or indices
            self.has_labels = self.classes != indices
        if graph.other_outputs:
            names = ", ".join(map(quoted, graph.other_outputs))
            self.notes = [f"Only its classes are imported. These outputs are left out: {names}."]

    def scores(self, transformed: Any) -> Floats:
        return as_scores(self._run(self._graph.last_name, transformed))

    def probabilities(self, transformed: Any) -> Floats | None:
        answer = self._graph.answer
        if answer and answer.probabilities_name:
            return as_probabilities(self._run(answer.probabilities_name, transformed))
        return self.linked_scores(transformed)

    def structure(self) -> Layers:
        *hidden, last = self._graph.last.layers
        if self.raw_outputs == 2:
            last = Dense(np.diff(last.weights, axis=0), np.diff(last.biases))
        return Layers([*hidden, last])

    def _run(self, tensor: str, transformed: Any) -> Floats:
        """A row of this tensor for each row given. Zeros fill up the last of a fixed size of batch."""
        matrix = as_matrix(transformed)
        if np.isnan(matrix).any():
            raise ValueError("An ONNX network takes no gaps.")
        size = self._graph.batch or len(matrix)
        padded = np.pad(matrix, [(0, -len(matrix) % size), (0, 0)])
        outputs = []
        for batch in padded.reshape(-1, size, self.width):
            feeds = {
                input.name: batch[:, input.columns].astype(input.dtype).reshape(-1, *input.shape[1:])
                for input in self._graph.inputs
            }
            outputs.append(self._session.run([tensor], feeds)[0].reshape(size, -1))
        return np.concatenate(outputs, dtype=np.float64)[: len(matrix)]


def read_file(source: str, data: bytes) -> Onnx:
    # Left alone, onnxruntime reports its use to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    library("onnx", "onnx")
    runtime = library("onnxruntime", "onnx")
    from .walking import read_graph

    with refusing_damage(source, "ONNX"):
        graph = read_graph(source, data)
    options = runtime.SessionOptions()
    options.log_severity_level = _ONLY_FATAL
    options.intra_op_num_threads = 1
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Its errors have no base but Exception.
    try:
        session = runtime.InferenceSession(
            graph.checked, options, ["CPUExecutionProvider"], enable_fallback=False
        )
        member = Onnx(graph, session)
        member.scores(np.zeros((2, member.width)))
    except Exception as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"onnxruntime cannot run {source}. Export it again. It says: {reason}") from error
    return member
