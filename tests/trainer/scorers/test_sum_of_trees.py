"""Sums of trees with several outputs, against scikit-learn and by hand."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from firmfit.codegen.header import header
from firmfit.host_tools import verify
from firmfit.trainer import Model
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.softmax import Softmax
from firmfit.trainer.heads.value import Quantity, ValueHead
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import SumOfTrees
from firmfit.trainer.scorers.trees.tree import FloatSplit, FloatTree
from random_trees import random_tree

INPUTS = [Input(name=name, type="int16", low=0, high=99) for name in ("age", "pulse", "unused")]
CLASSES = LargestHead(
    classes=Classes(names=["well", "ill", "worse"]), calibration=Softmax(slope=1, offsets=[0] * 3)
)
BY_AGE = FloatTree(splits=[FloatSplit(input=0, threshold=50.5)], leaves=[0.3, -0.6, 1.2, 2.1], outputs=[1, 2])
BY_PULSE = FloatTree(
    splits=[FloatSplit(input=1, threshold=70.5, missing_left=True)], leaves=[0.9, 0], outputs=[0]
)
RECORDS = [np.array([50, np.nan, 51]), np.array([71, 70, np.nan]), np.zeros(3)]


def _model(scorer, head=CLASSES, bits=None):
    values = list(np.random.default_rng(0).integers(100, size=(3, 200)).astype(float))
    fitted = FloatModel(INPUTS, scorer, head, score_bits=bits)
    return quantise(fitted, values, name="m", columns=[], origin=Origin(method="trees"))


def _by_hand(step=None):
    return SumOfTrees(bias=[0, 1, -1], trees=[BY_AGE, BY_PULSE], step=step)


@pytest.mark.parametrize(("step", "bits"), [(None, None), (0.3, None), (0.3, 9)])
def test_each_tree_adds_to_its_own_outputs(tmp_path, step, bits):
    _model(_by_hand(step), bits=bits).save(tmp_path / "m.json")
    model, wanted = Model.load(tmp_path / "m.json"), [[0, 1.3, -1.6], [0.9, 2.2, 1.1], [0.9, 2.2, 1.1]]
    assert model.results_of(RECORDS).class_scores.tolist() == wanted
    given = model.results_of(RECORDS, integer=True).class_scores * model.score_step
    assert np.abs(given - wanted).max() <= model.certificate.error < 0.01


def test_leaves_count_steps_from_the_lowest():
    assert [tree.leaves for tree in _model(_by_hand(0.3)).integer.scorer.trees] == [(0, 0, 3, 9), (3, 0)]


@pytest.mark.parametrize("leaves", [20, 300])  # either side of the size at which descending changes its way
def test_it_reaches_the_leaves_that_scikit_learn_does(leaves):
    random = np.random.default_rng(0)
    X = random.integers(1000, size=(leaves, 2)).astype(float)
    source = DecisionTreeRegressor(random_state=0).fit(X, random.normal(size=(leaves, 3)))
    nodes = source.tree_  # in pre-order
    splits = [
        FloatSplit(input=nodes.feature[node], threshold=nodes.threshold[node], left=(right - node - 1) // 2)
        for node, right in enumerate(nodes.children_right)
        if right >= 0
    ]
    tree = FloatTree(splits=splits, leaves=nodes.value[nodes.children_left < 0].ravel(), outputs=range(3))
    X = random.integers(1000, size=(2000, 2)).astype(float)
    assert SumOfTrees(bias=[0] * 3, trees=[tree]).score(list(X.T)) == pytest.approx(
        source.predict(X), abs=1e-10
    )


def test_a_tiny_value_keeps_its_digits():
    scorer = SumOfTrees(bias=0, trees=[BY_PULSE], step=0.3).scaled(1e-13)
    model = _model(scorer, ValueHead(quantity=Quantity(target="current", unit="A", exponent=-16)))
    assert model.results_of(RECORDS).score * 1e13 == pytest.approx([0, 0.9, 0.9])
    assert model.results_of(RECORDS, integer=True).score.tolist() == [0, 900, 900]


@pytest.mark.parametrize(
    ("bias", "outputs", "says"),
    [
        ([0, 0], [1, 2], "does not exist"),
        ([0] * 3, [0, 2], "in a row"),
        ([0] * 3, [0, 1, 2], "one more leaf"),
    ],
)
def test_outputs_that_do_not_fit_are_refused(bias, outputs, says):
    with pytest.raises(ValueError, match=says):
        SumOfTrees(bias=bias, trees=[BY_AGE.model_dump() | {"outputs": outputs}])


def test_the_description_names_the_inputs_that_count_most():
    """Age moves the score by 2.7 and pulse by 0.9, so their variances are as 9 to 1."""
    by_age = FloatTree(splits=BY_AGE.splits, leaves=[-0.6, 2.1])
    summary = SumOfTrees(bias=0, trees=[BY_PULSE, by_age]).describe(INPUTS, ["risk"]).summary
    assert summary.startswith("2 trees with 4 leaves in all.")
    assert summary.endswith("age (90%), pulse (10%).")


def test_comments_name_the_classes():
    model = _model(_by_hand(0.3))
    assert '"ill" +0.9, "worse" +2.7 points' in header(model, "speed")
    assert 'tree 0 leaf 1: "worse" +2.7 points' in header(model, "size")


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("outputs", [1, 3])
def test_the_device_agrees_on_many_trees_that_count_steps_and_leave_an_input_out(outputs, optimize):
    random = np.random.default_rng(0)
    trees = [random_tree(random, INPUTS[:2], 12, range(outputs), step=0.03) for _ in range(6)]
    if outputs == 1:
        head = ValueHead(quantity=Quantity(target="level", exponent=-3))
        model = _model(SumOfTrees(bias=7, trees=trees, step=0.03), head)
    else:
        model = _model(SumOfTrees(bias=[0] * 3, trees=trees, step=0.03))
    assert model.integer.scorer.step > 1
    assert verify(model, board="native", optimize=optimize).passed
