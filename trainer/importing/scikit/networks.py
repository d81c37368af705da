"""scikit-learn's multi-layer perceptrons."""

from typing import Any

import numpy as np

from ...support.arrays import Floats
from ..protocol import Link, as_matrix
from ..structures import Dense, Layers
from .member import ScikitMember


class Perceptron(ScikitMember):
    advice = (
        "Its activations have 16 bits, and each layer loses some. Fit it with fewer layers or a larger alpha, "
        "scale its inputs, with a PowerTransformer if they have long tails, or declare narrower ranges in a schema."
    )

    def __init__(self, fitted: Any, name: str) -> None:
        super().__init__(fitted, name)
        if fitted.activation not in ("relu", "identity") and len(fitted.coefs_) > 1:
            raise self.refusal(
                f"has the activation {fitted.activation}, and the device's hidden units are ReLUs. "
                'Fit it with activation="relu".'
            )
        if fitted.out_activation_ == "exp":
            raise self.refusal('has a log link. Fit it with loss="squared_error".')
        self.is_single = fitted.coefs_[0].dtype == np.float32

    def scores(self, transformed: Any) -> Floats:
        """A classifier does not give its logits. Its probabilities and labels are checked as well."""
        if self.classes is None:
            return super().scores(transformed)
        levels = self.features(transformed)
        for layer in self.structure().layers:
            levels = levels @ layer.weights.T + layer.biases
            if layer.has_relu:
                levels = np.maximum(levels, 0)
        return levels[:, 0] if levels.shape[1] == 1 else levels

    def structure(self) -> Layers:
        *hidden, last = zip(self.fitted.coefs_, self.fitted.intercepts_, strict=True)
        has_relu = self.fitted.activation == "relu"
        layers = [Dense(as_matrix(weights).T, as_matrix(biases), has_relu) for weights, biases in hidden]
        return Layers([*layers, Dense(as_matrix(last[0]).T, as_matrix(last[1]))])

    def link(self) -> Link | None:
        return self.logits()
