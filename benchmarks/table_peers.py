"""More peers' C: a network, XGBoost, and a logistic model that checks its inputs."""

import re
from collections.abc import Sequence
from typing import Any

import m2cgen
import numpy as np

from firmfit.trainer.inputs.input import Input
from firmfit.trainer.support.arrays import Floats

from .harness import Predictor
from .peers import loadable, plain_predictor


def emlearn_network(fitted: Any, X: Floats) -> Predictor:
    """Its `loadable` form. The `inline` one runs the same loops, and copies each layer's activations besides."""
    body = f"return network_predict(in->x, {X.shape[1]});"
    return plain_predictor(loadable(fitted, "network"), body, "float", X.astype("<f4"), fitted.predict(X))


def m2cgen_boosted(fitted: Any, X: Floats, board: str) -> Predictor:
    """Of two classes. Its answers are XGBoost's probabilities, since m2cgen's C gives nothing less."""
    records = X.astype("<f4" if board == "uno" else "<f8")  # a double has 32 bits on AVR
    code = re.sub(r"(void score|double sigmoid)\(", r"static inline \g<0>", m2cgen.export_to_c(fitted))
    body = "double shares[2]; score((double *)in->x, shares); return shares[1];"
    return plain_predictor(code, body, "double", records, fitted.predict_proba(X)[:, 1])


def checked_logistic(pipeline: Any, X: Floats, inputs: Sequence[Input]) -> list[Predictor]:
    """float32 that takes raw values as firmfit does: it fills a gap, clips a spike, flags both, and may refuse.

    There are two ways to test a range, and which is quicker depends on the CPU.
    """
    scaler, fitted = pipeline
    weights = fitted.coef_[0] / scaler.scale_
    bias = fitted.intercept_[0] - weights @ scaler.mean_
    ends = np.array([input.decode(np.array([0, input.span])) for input in inputs])
    predictors = []
    for centres, test in (
        (np.zeros(len(inputs)), "x >= {low} && x <= {high}"),
        (ends.mean(axis=1), "__builtin_fabsf(x) <= {high}"),
    ):
        body = f"float x, sum = {bias + weights @ centres:.9e}f; int flags = 0, flagged = 0;"
        for index, centre in enumerate(centres):
            low, high, fill = (f"{value - centre:.9e}f" for value in (*ends[index], scaler.mean_[index]))
            body += f"""
                x = in->x[{index}] - {centre:.9e}f;
                if (__builtin_expect(!({test.format(low=low, high=high)}), 0)) {{
                    flagged++;
                    if (x != x) {{ flags |= 1; x = {fill}; }} else {{ flags |= 4; x = x < {low} ? {low} : {high}; }}
                }}
                sum += x * {weights[index]:.9e}f;"""
        body += f"return (flagged > {len(inputs) // 2} ? 2 : sum > 0) | flags << 8;"
        predictors.append(plain_predictor("", body, "float", X.astype("<f4"), pipeline.predict(X)))
    return predictors
