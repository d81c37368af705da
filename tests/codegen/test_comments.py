"""What a header tells its reviewer. The figures are worked by hand from the models below."""

import re

import numpy as np
import pytest

from firmfit.codegen.header import header
from firmfit.codegen.kernels.trees import kernel as trees_kernel, tables as trees_tables
from firmfit.trainer import Model
from firmfit.trainer.heads.labels import Labels
from firmfit.trainer.heads.threshold import ThresholdHead
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import Owod, SumOfCurves, SumOfTrees
from firmfit.trainer.scorers.curves.term import Curve
from firmfit.trainer.scorers.lookup import Lookup
from firmfit.trainer.scorers.owod.term import Distance
from firmfit.trainer.scorers.trees.tree import FloatSplit, FloatTree
from support import ROOT

END_OF_INTERFACE = "Nothing below this line is part of the interface"
NOT_INTERFACE = {"failure", "times"}  # in the docs: the name of a table, and a word in a piece of the body
INPUTS = [
    Input(name="creatinine", type="int16", low=50, high=400, exponent=-2, unit="mg/dL"),
    Input(name="ward", type="int16", low=0, high=2, categories={"east": 0, "north": 1, "west": 2}),
]
WARD = Lookup(values=[0.25, 0.5, 1.5], unknown=0.75, missing=1.25)
CURVES = SumOfCurves(
    bias=-3, terms=[Curve(knots=[0.7, 1.02, 2.3], values=[-1, -0.5, 2], missing=0.125), WARD]
)
OWOD = Owod(terms=[Distance(target=1, acceptable=2, fill=1), WARD], cutoff=0.5)
# creatinine <= 1.2: 1 point. Else east or west: 2 points. Else 4 points.
TREE = FloatTree(
    splits=[FloatSplit(input=0, threshold=1.2, missing_left=True), FloatSplit(input=1, categories=[0, 2])],
    leaves=[1, 2, 4],
)
TREES = SumOfTrees(bias=-3, trees=[TREE])


def _model(scorer, **origin):
    labels = Labels(target="outcome", negatives=["alive"], positives=["died"])
    head = ThresholdHead(labels=labels, threshold=0, calibration=None)
    values = [np.linspace(0.5, 4, 60), np.arange(60.0) % 3]
    fitted = FloatModel(INPUTS, scorer, head, ["creatinine"], score_bits=16)
    return quantise(fitted, values, name="m", columns=[], origin=Origin(method="by hand", **origin))


def _line(text, note):
    """The last line with that comment."""
    return [line for line in text.splitlines() if f"/* {note} */" in line][-1].strip()


def test_a_table_row_shows_its_segment_or_category():
    text = header(_model(CURVES), "size")
    # 0.5 points in 32 steps, at 65536 to a point
    assert _line(text, "creatinine 0.70 to 1.02 mg/dL: -1 to -0.5 points").startswith("1024,")
    last = "creatinine 1.02 to 2.30 mg/dL: -0.5 to +2 points, then level to 4.00 mg/dL"
    assert _line(text, last).startswith("1280,")
    assert _line(text, 'ward "east": +0.25 points').startswith("16384,")
    assert _line(text, 'ward "west": +1.5 points').startswith("65536,")
    assert _line(text, "ward unknown: +0.75 points").startswith("-49152,")
    assert "creatinine 0.50 to 4.00 mg/dL: missing +0.125 points, below -1 points, above +2 points" in text


def test_unrolled_code_shows_its_segment_or_category():
    text = header(_model(CURVES), "speed")
    assert _line(text, "creatinine 0.50 to 0.70 mg/dL: -1 points").startswith("if (at <= 20u)")
    # The segment begins at position 20, and 20 * 1024 = 20480.
    assert re.search(r"1.02 mg/dL: -1 to -0.5 points \*/\s+.* m_times\(at, 1024u\) - 20480u;", text)
    assert re.search(r"2.30 to 4.00 mg/dL: \+2 points \*/\s+.* \+ 196608u;", text)
    assert _line(text, 'ward "west": +1.5 points').startswith("81920,")


@pytest.mark.parametrize("optimize", ["speed", "size"])
def test_negative_constants_look_negative(optimize):
    assert "M_START ((uint32_t)-245760) /* -3.75 points" in header(_model(CURVES), optimize)
    assert "M_START ((uint32_t)-131072) /* -2 points" in header(_model(TREES), optimize)
    for shape in "curves", "spread", "trees":
        text = header(Model.load(ROOT / f"tests/saved/{shape}.json"), optimize)
        assert max(map(int, re.findall(r"\b(\d+)u\b", text))) < 2**31


@pytest.mark.parametrize("optimize", ["speed", "size"])
def test_owod_shows_each_target_and_category(optimize):
    text = header(_model(OWOD), optimize)
    assert "creatinine 0.50 to 4.00 mg/dL: target 1 mg/dL, acceptable level 2 mg/dL" in text
    assert _line(text, 'ward "west": +1.5 points').startswith("98304,")


def test_a_tree_shows_its_thresholds_and_leaves():
    text = header(_model(TREES), "speed")
    assert "at[0] <= 70) { return; }" in _line(text, "creatinine <= 1.20 mg/dL or missing: 0 points")
    assert "m_plus(sums, 0u, 65536u); return;" in _line(text, 'ward is "east" or "west": +1 points')
    text = header(_model(TREES), "size")
    root = "tree 0 split 0: if creatinine <= 1.20 mg/dL or missing, leaf 0, else split 1"
    assert _line(text, root).startswith("{1u, 72u, 0u},")
    assert _line(text, "tree 0 leaf 2: +3 points").startswith("196608,")


def test_a_branch_that_no_record_takes_is_left_out():
    splits = [FloatSplit(input=0, threshold=1, left=1), FloatSplit(input=0, threshold=2)]
    text = header(_model(SumOfTrees(bias=0, trees=[FloatTree(splits=splits, leaves=[0, 7, 1])])), "speed")
    assert "creatinine <= 1.00" in text
    assert "creatinine <= 2.00" not in text


def test_a_huge_forest_has_notes_on_its_first_rows_and_says_so(monkeypatch):
    for module in trees_kernel, trees_tables:
        monkeypatch.setattr(module, "MOST_NOTES", 4)
    text = header(_model(SumOfTrees(bias=0, trees=[TREE] * 5)), "size")
    assert len(re.findall(r"tree \d split \d:", text)) == len(re.findall(r"tree \d leaf \d:", text)) == 4
    assert "Only the first 4 rows" in text


def test_the_opening_comment_tells_how_the_model_was_made():
    model = _model(CURVES, data_sha256="ab" * 32, metrics={"auc": 0.8126}, warnings=["Few rows. */ int x;"])
    opening = header(model).partition("*/")[0]
    for fact in '"outcome" is "died"', '"by hand"', "60 rows", "ab" * 32, "auc 0.813", "Few rows. * / int x;":
        assert fact in opening
    assert "has not measured" in header(_model(CURVES))


def test_the_training_rows_quantiles_stay_out():
    model = _model(CURVES)
    other = model.origin.model_copy(update={"quantiles": {"creatinine": (1, 2, 3, 4, 5)}, "score_iqr": 9})
    assert header(model.model_copy(update={"origin": other})) == header(model)


def test_every_documented_name_stands_above_the_end_of_the_interface():
    interface = header(_model(CURVES)).partition(END_OF_INTERFACE)[0]
    documented = set(
        re.findall(r"\b(?:HEART|heart)_(\w+[^\W_])\b", (ROOT / "docs/firmware.md").read_text("utf-8"))
    )
    assert "BIAS" in documented
    code = re.sub(r"/\*.*?\*/", "", interface, flags=re.S)
    assert documented - set(re.findall(r"\b[Mm]_(\w+)", code)) == NOT_INTERFACE
