"""The shapes and heads that only imports have: their bounds and their files."""

import json

import numpy as np
import pytest
from scipy.special import expit

from firmfit.codegen.vectors import vectors
from firmfit.trainer import Model
from firmfit.trainer.errors import InputError
from firmfit.trainer.heads.calibration import CERTAIN
from firmfit.trainer.heads.shares import Shares
from firmfit.trainer.scorers.blend.steps import Scale, SoftmaxStep
from random_imports import IMPORTED_SHAPES, random_import
from random_models import any_bits

KINDS = [1, 3, 6, 10]  # numbers of 16 and of 32 bits, and categories


@pytest.mark.parametrize("shape", IMPORTED_SHAPES)
def test_the_certificate_holds(shape):
    for seed in range(4):
        model = random_import(shape, KINDS, seed)
        records = np.concatenate([any_bits(model, 2000), vectors(model)])
        assert model.largest_error(records, model.reference(records)) <= model.certificate.error
        assert np.abs(model.integer.scorer.score(model.locate(records)[0])).max() <= model.certificate.peak


@pytest.mark.parametrize("shape", ["parabolas", "bends", "blend"])
def test_a_file_opens_unless_a_line_is_damaged(shape, tmp_path):
    model, path = random_import(shape, KINDS, 0), tmp_path / "model.json"
    model.save(path)
    assert Model.load(path) == model
    content = json.dumps(json.loads(path.read_text()))
    before, _, after = content.rpartition('"heights": [')
    first, closing = after.split("]", 1)
    heights = [int(height) - 1 for height in first.split(",")]
    path.write_text(f'{before}"heights": {heights}{closing}')
    with pytest.raises(InputError, match="does not follow from the float model"):
        Model.load(path)


@pytest.mark.parametrize("size", [1, 10, 300])
def test_one_against_the_rest_keeps_the_ratios_of_tiny_probabilities(size):
    random = np.random.default_rng(0)
    scores = random.uniform(-size, 3, (5000, 1)) + random.normal(0, 2, (5000, 4))
    wanted = expit(scores) / expit(scores).sum(axis=1, keepdims=True)
    given = Shares(link="logistic", slope=1).quantise(16)(np.rint(scores * 2**16).astype(np.int64))
    assert np.abs(given / CERTAIN - wanted).max() < 0.001


def test_a_blends_softmax_is_within_its_bound_at_every_lead():
    step, scale = SoftmaxStep().quantise(Scale(bits=12, peak=2**17, error=0), folds=1, width=2)
    leads = np.arange(2**17)
    given = step(np.column_stack([leads, 0 * leads])[:, np.newaxis])[:, 0, 0]
    assert scale.error / 2 < np.abs(given / 2**scale.bits - expit(leads / 2**12)).max() <= scale.error
