"""The peers' C. All get their inputs filled and scaled for free, and check no range."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import replace
from typing import Any

import emlearn
import m2cgen
import numpy as np
from sklearn.base import is_regressor
from sklearn.ensemble import RandomForestClassifier

from firmfit.trainer.scorers import Owod
from firmfit.trainer.scorers.owod.term import Distance
from firmfit.trainer.support.arrays import Floats, Ints

from .harness import Predictor, sample

np.seterr(all="warn", under="ignore")  # importing emlearn makes numpy raise on all of these

FORESTS = [(3, 4), (10, 4), (30, 6)]  # trees and depth
_STEPS_PER_UNIT = 100  # in which a value is checked
_FUSED = "-ffp-contract=fast"  # GCC's default, which the harness's -std=c99 would turn off
_OPTIONS = _FUSED, f"-I{emlearn.includedir}"


def plain_predictor(definitions: str, body: str, type: str, records: Any, answers: Any) -> Predictor:
    """Its `answers` are labels, or else values, which `body` returns as floats."""
    returned, answer, tolerance = "int", "result", 0
    if answers.dtype.kind == "f":
        returned, answer, tolerance = "float", f"result * {_STEPS_PER_UNIT}", 1
        answers = answers * _STEPS_PER_UNIT
    source = f"""#include <stdint.h>
        {definitions}
        typedef struct {{ {type} x[{records.shape[1]}]; }} record_t;
        __attribute__((noinline, noclone)) static {returned} PREDICT(const record_t *in) {{ {body} }}
        #define ANSWER(result) ({answer})
        """
    rows = sample(len(records))
    whole = answers[rows].astype(np.int64)
    return Predictor(source, records[rows].tobytes(), whole, tolerance, options=_OPTIONS)


def float_table(name: str, values: Iterable[float]) -> str:
    return f"static const float {name}[] = {{{', '.join(f'{value:.9e}f' for value in values)}}};"


def forest(trees: int, depth: int) -> Any:
    return RandomForestClassifier(trees, max_depth=depth, random_state=0)


def forest_name(size: tuple[int, int]) -> str:
    trees, depth = size
    return f"{trees} x depth {depth}"


def as_int16(X: Floats) -> Any:
    """emlearn's trees take 16-bit integers. Even steps keep every threshold whole."""
    return (2 * np.rint((X - X.min(axis=0)) / np.ptp(X, axis=0) * 4000)).astype("<i2")


def inline_forest(fitted: Any, type: str) -> str:
    """C that defines forest_predict, for features of that type."""
    code = emlearn.convert(fitted, method="inline", dtype=type).save(name="forest")
    return re.sub(r"(int32_t|float) forest_predict\(", r"static inline \g<0>", code)


def loadable(fitted: Any, name: str, **options: str) -> str:
    """emlearn's C in which the model is data, for its library's loops."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # it builds a copy in the working folder
        return str(emlearn.convert(fitted, method="loadable", **options).save(name=name))


def hard_votes(fitted: Any, X: Any) -> Ints:
    """As emlearn counts them: the first class wins a tie."""
    votes = np.array([tree.predict(X) for tree in fitted.estimators_], dtype=np.int64)
    return np.array([np.bincount(own).argmax() for own in votes.T])


def emlearn_forest(fitted: Any, X: Any) -> Predictor:
    """Its `inline` form is the quicker one. For a large forest, its `loadable` form is the smaller."""
    nudged = X + 0.5  # at a threshold, emlearn goes right and scikit-learn left
    answers = fitted.predict(nudged) if is_regressor(fitted) else hard_votes(fitted, nudged)
    body = f"return forest_predict(in->x, {X.shape[1]});"
    inline, compact = (
        plain_predictor(code, body, "int16_t", X, answers)
        for code in (inline_forest(fitted, "int16_t"), loadable(fitted, "forest", dtype="int16_t"))
    )
    return replace(inline, compact=compact)


def m2cgen_logistic(fitted: Any, X: Floats, board: str) -> Predictor:
    records = X.astype("<f4" if board == "uno" else "<f8")  # a double has 32 bits on AVR
    code = "static inline " + m2cgen.export_to_c(fitted)
    return plain_predictor(code, "return score((double *)in->x) > 0;", "double", records, fitted.predict(X))


def float32_logistic(fitted: Any, X: Floats) -> Predictor:
    terms = "".join(f" + in->x[{index}] * {weight:.9e}f" for index, weight in enumerate(fitted.coef_[0]))
    return plain_predictor(
        "", f"return {fitted.intercept_[0]:.9e}f{terms} > 0;", "float", X.astype("<f4"), fitted.predict(X)
    )


def bare_dot_product(fitted: Any, X: Floats) -> Predictor:
    """The floor: 16-bit inputs and weights, with no check and no bound."""
    records, scale = as_int16(X), np.ptp(X, axis=0) / 8000
    gain = 30_000 / np.abs(fitted.coef_[0] * scale).max()
    weights = np.rint(fitted.coef_[0] * scale * gain).astype(int)
    bias = round(gain * fitted.decision_function([X.min(axis=0)])[0])
    terms = "".join(f" + (int32_t)in->x[{index}] * {weight}" for index, weight in enumerate(weights))
    return plain_predictor("", f"return {bias}{terms} > 0;", "int16_t", records, fitted.predict(X))


def float32_owod(terms: Sequence[Distance], cutoff: float, X: Floats) -> Predictor:
    """Algorithm 1 of Noonpan et al. 2025, less the information gain, which cancels."""
    count = len(terms)
    tables = float_table("T", [term.target for term in terms]) + float_table(
        "A", [term.acceptable for term in terms]
    )
    body = f"""float h[{count}], v[{count}], total = 0, sum = 0, least = 1e30f, most = 0;
        for (int i = 0; i < {count}; i++) {{
            const float c = fabsf(T[i] - in->x[i]) / fabsf(A[i]), a = fabsf(T[i] - A[i]) / fabsf(A[i]);
            const float rc = c / (a + c), ra = a / (a + c);
            h[i] = rc > 0 && ra > 0 ? -1.442695f * (rc * logf(rc) + ra * logf(ra)) : 0;
            v[i] = fabsf(c - a);
            total += h[i];
        }}
        for (int i = 0; i < {count}; i++) {{
            v[i] *= h[i] / total;
            if (v[i] < least) least = v[i];
            if (v[i] > most) most = v[i];
        }}
        for (int i = 0; i < {count}; i++) sum += (v[i] - least) / (most - least);
        return sum / {count} <= {cutoff:.9e}f;"""
    definitions = f"#include <math.h>\n{tables}"
    return plain_predictor(
        definitions, body, "float", X.astype("<f4"), Owod(terms=terms, cutoff=cutoff).score(list(X.T)) > 0
    )
