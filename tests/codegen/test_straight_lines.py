"""Constant slopes on an AVR, which multiplies them byte by byte."""

import numpy as np
import pandas as pd
import pytest

from compiling import COMPILERS, WARNINGS, run, write_application
from firmfit.codegen.header import header
from firmfit.host_tools import connect, profile
from firmfit.trainer import from_coefficients
from mutants import planted
from random_models import any_bits
from same_bits import assert_same_records
from support import need, need_board

# Each input's ends and weight: steps of one byte and of two, and slopes of one to four bytes with either sign.
LINES = {
    "a": ([0, 1], 900.0),
    "b": ([0, 1], -800.0),
    "c": ([10, 60], 3.1),
    "d": ([10, 60], -0.09),
    "e": ([-150, 200], 1.7),
    "f": ([-150, 200], -1.9),
    "g": ([1, 9000], 0.02),
    "h": ([1, 9000], -0.001),
}


@pytest.fixture(scope="module")
def model():
    ends = pd.DataFrame({name: ends for name, (ends, _) in LINES.items()})
    return from_coefficients(ends, {name: weight for name, (_, weight) in LINES.items()}, 0.5, name="lines")


def test_the_slopes_have_every_length_and_sign(model):
    slopes = [term.segments[0].slope for term in model.integer.scorer.terms]
    lengths = {int(np.sign(slope)) * ((abs(slope).bit_length() + 7) // 8) for slope in slopes}
    assert lengths >= {-4, -3, -2, 2, 3, 4}
    assert header(model).count("lines_climb(*sum, at, ") == len(LINES)


def test_an_avr_gives_the_same_bits(model):
    need_board("uno")
    in_range = np.random.default_rng(0).integers(
        [input.low for input in model.inputs], [input.high + 1 for input in model.inputs], (150, len(LINES))
    )
    records = np.concatenate([in_range, any_bits(model, 50)])
    with connect(model, board="uno") as device:
        assert_same_records(device, records)


def test_bytes_take_fewer_cycles_than_gccs_helpers(model, tmp_path):
    need_board("uno")
    (tmp_path / "lines.h").write_text(planted(header(model), "defined(__AVR_HAVE_MUL__)", "0"))
    bytewise, helped = (profile(model, board="uno", header=path) for path in (None, tmp_path / "lines.h"))
    assert bytewise.max_is_bound
    assert bytewise.cycles_max < 0.8 * helped.cycles_max


@pytest.mark.parametrize("options", ["-xc -std=c99 -O0", "-xc -std=c99 -Os", "-xc++ -std=c++11 -O2"])
def test_it_assembles_without_a_warning(model, tmp_path, options):
    need("avr-gcc")
    write_application(tmp_path, [model], ["speed"])
    run(*COMPILERS["avr"], *options.split(), *WARNINGS, "-c", "all.c", cwd=tmp_path)
