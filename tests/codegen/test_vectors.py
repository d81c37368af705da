"""Any change to a parameter in a header that changes some result makes verify fail."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from firmfit.codegen.header import header
from firmfit.codegen.vectors import vectors
from firmfit.host_tools import verify
from firmfit.trainer import AdditiveClassifier, Label, Model, OWODClassifier
from support import need

# Lines that hold parameters: ranges, the threshold, weights, knots, leaves, and the entries of tables.
PARAMETERS = re.compile(
    r"^(#define M_\w*(MIN|MAX|THRESHOLD|START) .*"
    r"|.*(\*sum = |if \(\(?\w*\)?at\b.* <?[<>]=? |return \d+u;|m_distance\(at, \d).*"
    r"|    [-{\d].*,)$",
    re.M,
)
# Prints a digest of every function's answers over the whole input space, independently of verify.
EVERYTHING = """#include <stdio.h>
#include "m.h"
static unsigned long long digest;
static void add(long value) { digest = digest * 1000003u + (unsigned long long)value; }
int main(void) {
    for (int a = -2; a < 70; a++) for (int b = -2; b < 70; b++) for (int c = -2; c < 9; c++) {
        m_input_t in;
        in.a = a < -1 ? -32768 : a; in.b = b < -1 ? -32768 : b; in.c = c < -1 ? -32768 : c;
        m_result_t r = m_predict(&in);
        add(r.score); add(r.label); add(r.flags); add(m_probability(r));
        for (unsigned i = 0; i < 3; i++) { add(m_explain(&in, i).term); add(m_explain(&in, i).status); }
    }
    printf("%llu %d", digest, m_self_test());
}
"""


def _small_model(shape):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": random.integers(10, 30, 200), "b": random.integers(0, 30, 200), "c": random.integers(0, 2, 200)}
    )
    y = random.logistic(size=200) < np.abs(X.a - 20) / 3 - X.b / 10 + X.c
    estimators = {
        "curves": AdditiveClassifier(3, segments=2),
        "spread": OWODClassifier(3, bins=5, k=1),
        "trees": RandomForestClassifier(2, max_depth=3, max_features=None, random_state=0),
    }
    return Model.from_estimator(estimators[shape].fit(X, y), X, name="m")


def _digest(folder):
    subprocess.run(["gcc", "-w", "everything.c", "-o", "everything"], cwd=folder, check=True)
    return subprocess.run([folder / "everything"], capture_output=True).stdout


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize(("shape", "count"), [("curves", None), ("spread", 20), ("trees", 20)])
def test_verify_notices_every_change_that_matters(tmp_path, shape, count, optimize):
    need("gcc")
    model = _small_model(shape)
    text, path = header(model, optimize), tmp_path / "m.h"
    path.write_text(text)
    (tmp_path / "everything.c").write_text(EVERYTHING)
    original, tables_end = _digest(tmp_path), text.index("m_probabilities[]")
    numbers = [
        (line.start() + number.start(), line.start() + number.end())
        for line in PARAMETERS.finditer(text, 0, tables_end)
        for number in re.finditer(r"(?<![\w\[])\d+", line[0].partition("/*")[0])
    ]
    numbers.append(re.compile(r"(?<=, )\d{3,4}(?=,)").search(text, tables_end).span())
    assert len(numbers) > 30
    caught = 0
    for start, end in np.random.default_rng(0).permutation(numbers)[:count]:
        path.write_text(f"{text[:start]}{int(text[start:end]) + 1}{text[end:]}")
        found = verify(model, board="native", header=path, timeout=2)
        assert not found.passed or _digest(tmp_path) == original, text[text.rindex("\n", 0, start) : end]
        caught += found.fault == "firmware"
    # The rest change nothing, such as entries of g that this model cannot reach.
    assert caught > 0.25 * (count or len(numbers))


@pytest.mark.parametrize("method", ["rank", "additive"])
def test_vectors_cover_each_knot_and_hug_the_threshold(models, method):
    model = models[method]
    records = vectors(model)
    for input, term, column in zip(model.inputs, model.integer.scorer.terms, records.T, strict=True):
        places = input.codes or [input.low + knot for knot in term.knots]
        limits = np.iinfo(input.type)
        assert {place + step for place in places for step in (-1, 0, 1)} | {limits.min, limits.max} <= set(
            column
        )
    results = model.reference(records)
    for label in Label.NEGATIVE, Label.POSITIVE:
        gap = np.abs(results.score[results.label == label] - model.integer.threshold).min()
        assert np.ldexp(gap, -model.integer.scorer.bits) < model.certificate.error


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("HEART_POSITIVE = 2", "HEART_POSITIVE = 1"),
        ("HEART_WARD_EAST 0", "HEART_WARD_EAST 1"),
        ("HEART_AGE_MISSING (-32767 - 1)", "HEART_AGE_MISSING 1"),
        ("HEART_AGE_INDEX 0u", "HEART_AGE_INDEX 1u"),
        ('HEART_POSITIVE_NAME "1"', 'HEART_POSITIVE_NAME "0"'),
        ("#define HEART_BIAS ", "#define HEART_BIAS 1 + "),
    ],
)
def test_verify_notices_a_wrong_constant_that_only_applications_use(models, tmp_path, right, wrong):
    (tmp_path / "heart.h").write_text(header(models["additive"]).replace(right, wrong))
    assert verify(models["additive"], board="native", header=tmp_path / "heart.h").fault == "firmware"


def test_a_wrong_owod_weight_is_pinned_on_its_own_input(tmp_path):
    model = _small_model("spread")
    weight = model.integer.scorer.terms[1].mantissa
    (tmp_path / "m.h").write_text(header(model).replace(f", {weight}u, ", f", {weight - 900}u, "))
    found = verify(model, board="native", header=tmp_path / "m.h")
    assert {name for example in found.examples for name in example.inputs_at_fault} == {"b"}
