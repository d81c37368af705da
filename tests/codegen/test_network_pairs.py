"""A network's layers with the DSP instructions of a Cortex-M4."""

from functools import cache

import numpy as np
import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import connect, profile
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from random_models import HEADS, any_bits, assert_same_answers
from random_networks import random_network
from support import need_board


@cache
def _network():
    """Its layers take odd and even numbers of activations, in groups of every size, with and without a loop."""
    random = np.random.default_rng(0)
    inputs = [Input(name=f"x{index}", type="int16", low=-300, high=9000) for index in range(5)]
    scorer = random_network(random, inputs, outputs=3, hidden=[22, 8, 7])
    values = [input.decode(random.integers(input.span + 1, size=200)) for input in inputs]
    fitted = FloatModel(
        inputs, scorer, HEADS["classes"](random, scorer.score(values)), [i.name for i in inputs]
    )
    return quantise(fitted, values, name="random", columns=[], origin=Origin(method="random"))


@pytest.mark.parametrize("cc", ["gcc", "zig"])
def test_paired_layers_give_the_same_bits(cc):
    need_board("stm32f4")
    model = _network()
    text, records = header(model), any_bits(model, 200)
    assert all(f"random_pairs_{layer}[]" in text for layer in (1, 2, 3, 4))
    assert "an activation less 32768" in text
    with connect(model, board="stm32f4", cc=cc) as device:
        assert_same_answers(device.predict(records), model.reference(records))
        assert device.self_test()


def test_pairs_take_fewer_instructions_than_plain_c(tmp_path):
    need_board("stm32f4")
    model = _network()
    (tmp_path / "random.h").write_text("#define RANDOM_PORTABLE\n" + header(model))
    paired, plain = (profile(model, board="stm32f4", header=path) for path in (None, tmp_path / "random.h"))
    assert paired.max_is_bound
    assert paired.instructions_max < 0.8 * plain.instructions_max
