"""A network's layers with the DSP instructions of a Cortex-M4."""

from functools import cache

import numpy as np
import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import connect, profile
from firmfit.trainer.inputs.input import Input
from random_models import any_bits, with_random_head
from random_networks import random_network
from same_bits import assert_same_records
from support import need_board


@cache
def _network():
    """Its layers take odd and even numbers of activations, in groups of every size, with and without a loop."""
    random = np.random.default_rng(0)
    inputs = [Input(name=f"x{index}", type="int16", low=-300, high=9000) for index in range(5)]
    scorer = random_network(random, inputs, outputs=3, hidden=[22, 8, 7])
    return with_random_head(random, inputs, scorer, "classes")


@pytest.mark.parametrize("cc", ["gcc", "zig"])
def test_paired_layers_give_the_same_bits(cc):
    need_board("stm32f4")
    model = _network()
    text = header(model)
    assert all(f"random_pairs_{layer}[]" in text for layer in (1, 2, 3, 4))
    assert "an activation less 32768" in text
    with connect(model, board="stm32f4", cc=cc) as device:
        assert_same_records(device, any_bits(model, 200))


def test_pairs_take_fewer_instructions_than_plain_c(tmp_path):
    need_board("stm32f4")
    model = _network()
    (tmp_path / "random.h").write_text("#define RANDOM_PORTABLE\n" + header(model))
    paired, plain = (profile(model, board="stm32f4", header=path) for path in (None, tmp_path / "random.h"))
    assert paired.max_is_bound
    assert paired.instructions_max < 0.8 * plain.instructions_max
