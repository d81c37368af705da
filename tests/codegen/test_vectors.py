"""What the test vectors and the self-test's records reach."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from firmfit.codegen.header import header
from firmfit.codegen.self_test import self_test
from firmfit.codegen.vectors import vectors
from firmfit.host_tools import verify
from firmfit.trainer import Label, Model, OWODClassifier
from mutants import planted
from support import clinic


def _small_table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": random.integers(10, 30, 200), "b": random.integers(0, 30, 200), "c": random.integers(0, 2, 200)}
    )
    return X, random.logistic(size=200) < np.abs(X.a - 20) / 3 - X.b / 10 + X.c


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
    threshold = model.integer.head.threshold
    assert results.score[results.label == Label.NEGATIVE].max() == threshold
    assert results.score[results.label == Label.POSITIVE].min() == threshold + 1


def test_a_wrong_owod_weight_is_pinned_on_its_own_input(tmp_path):
    X, y = _small_table()
    model = Model.from_estimator(OWODClassifier(3, bins=5, k=1).fit(X, y), X, name="m")
    weight = model.integer.scorer.terms[1].mantissa
    (tmp_path / "m.h").write_text(planted(header(model), f", {weight}u, ", f", {weight - 900}u, "))
    found = verify(model, board="native", header=tmp_path / "m.h")
    assert {name for example in found.examples for name in example.inputs_at_fault} == {"b"}


def _leaves(tree, positions):
    return np.array(tree.leaves)[tree.descend(np.where(positions == -1, np.nan, positions))]


def _wrong_trees(tree):
    """The tree with each bit of each threshold flipped, each missing value sent the other way, and each leaf raised."""
    for index, split in enumerate(tree.splits):
        changes = [{"threshold": split.threshold ^ (1 << bit)} for bit in range(7)]
        for change in [*changes, {"missing_left": not split.missing_left}]:
            splits = list(tree.splits)
            splits[index] = split.model_copy(update=change)
            yield tree.model_copy(update={"splits": splits})
    for raised in np.eye(len(tree.leaves), dtype=int):
        yield tree.model_copy(update={"leaves": tree.leaves + raised})


def test_a_forests_records_show_exactly_the_mistakes_that_any_record_shows():
    X, y = _small_table()
    X = X[["a", "b"]]  # few enough values to try every record
    model = Model.from_estimator(RandomForestClassifier(10, max_depth=6, random_state=0).fit(X, y), X)
    grids = np.meshgrid(*(np.arange(-1, input.span + 1) for input in model.inputs))
    everything = np.array([grid.ravel() for grid in grids])
    stored, tested = (np.array(model.locate(r)[0]) for r in (self_test(model).records, vectors(model)))
    harmful = 0
    for tree in model.integer.scorer.trees[:4]:
        sets = [(positions, _leaves(tree, positions)) for positions in (everything, stored, tested)]
        for wrong in _wrong_trees(tree):
            anywhere, in_self_test, in_verify = ((_leaves(wrong, at) != right).any() for at, right in sets)
            assert anywhere == in_self_test == in_verify
            harmful += anywhere
    assert harmful > 500


@pytest.mark.parametrize(("trees", "depth", "says"), [(10, 6, "any one wrong split"), (60, None, "a sample")])
def test_the_header_states_what_a_forests_self_test_covers(trees, depth, says):
    X = clinic().drop(columns=["ward", "smoker"])
    y = X.pop("died")
    model = Model.from_estimator(RandomForestClassifier(trees, max_depth=depth, random_state=0).fit(X, y), X)
    stored = re.search(rf"to (\d+) stored records, else 0.\n.*{says}", header(model))
    record_bytes, answer_bytes = 2 * len(model.inputs), 8
    # The scorer's records may take 8 KB, and a few more are for flags and the head.
    assert int(stored[1]) * (record_bytes + answer_bytes) < 8500
