"""Each form of a forest's kernel, such as leaves that add, nodes packed into bytes, and classes ranked in steps."""

import numpy as np
import pytest

from compiling import C99, COMPILERS, CXX11, WARNINGS, run, write_application
from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.codegen.kernels import kernel_of
from firmfit.codegen.kernels.nesting import inner_of
from firmfit.host_tools import connect, profile, verify
from forest_models import forest
from random_models import any_bits
from same_bits import assert_same_records
from support import need, need_board


def _assert_same_bits(model, board, optimize):
    need_board(board)
    records = np.concatenate([any_bits(model, 150), _beside_each_threshold(model)])
    with connect(model, board=board, optimize=optimize) as device:
        assert_same_records(device, records)


def _beside_each_threshold(model):
    positions = model.integer.scorer.probes(model.inputs)
    lows, markers = np.array([(input.low, input.marker) for input in model.inputs]).T
    return np.where(positions < 0, markers, lows + positions)


@pytest.mark.parametrize(("name", "board"), [("narrow", "uno"), ("mixed", "native"), ("counted", "microbit")])
def test_packed_nodes_give_the_same_bits(name, board):
    assert "random_nodes[]" in header(forest(name), "size")
    _assert_same_bits(forest(name), board, "size")


def test_a_packed_split_reads_as_its_threshold():
    # x0 runs from -500, so the lowest position that goes right of "x0 <= 100" is 601. Three splits lie to its left.
    assert "RANDOM_SPLIT(0u, 601u, 1u, 3u), /* if x0 <= 100 or missing */" in header(forest("narrow"), "size")


@pytest.mark.parametrize("name", ["deep", "wide", "fine"])
def test_trees_that_do_not_fit_the_bytes_stay_in_tables(name):
    assert "random_splits[]" in header(forest(name), "size")


def test_leaves_that_are_alike_share_their_values():
    assert "random_kinds[]" in header(forest("classes"), "size")
    _assert_same_bits(forest("classes"), "uno", "size")


@pytest.mark.parametrize("name", ["narrow", "classes"])
def test_leaves_that_add_give_the_same_bits_on_a_cortex_m0(name):
    text = header(forest(name), "speed")
    assert "random_plus(sums, 0u, " in text
    assert ", 0u);" not in text
    _assert_same_bits(forest(name), "microbit", "speed")


@pytest.mark.parametrize(("name", "board"), [("classes", "stm32f4"), ("counted", "hifive1")])
def test_positions_in_registers_give_the_same_bits(name, board):
    assert "random_forget(at);" in header(forest(name), "speed")
    _assert_same_bits(forest(name), board, "speed")


@pytest.mark.parametrize(("name", "board"), [("three-trained", "uno"), ("five-trained", "microbit")])
def test_classes_that_are_ranked_in_steps_give_the_same_bits(name, board):
    """Also as scores, probabilities and explanations."""
    need_board(board)
    text = header(forest(name), "speed")
    assert "/* in steps, from " in text
    assert ("return RANDOM_BOTH(" in text) == (name == "three-trained")
    assert verify(forest(name), board=board, optimize="speed").passed


def test_a_blend_gets_whole_scores_from_trees_that_count_steps():
    model = forest("three-trained")
    interface, names = interface_of(model), model.head.score_names
    inner = inner_of(model, model.integer.scorer, names, "fold_sums", interface, "speed", kernel_of)
    assert inner.kernel.score_step == 1 < kernel_of(model, interface, "speed").score_step


def test_leaves_that_hold_many_classes_stay_in_rows():
    assert "random_leaves_0[]" in header(forest("dense"), "speed")


@pytest.mark.parametrize("name", ["narrow", "classes"])
def test_the_walk_has_a_bound(name):
    need_board("microbit")
    found = profile(forest(name), board="microbit", optimize="size")
    assert found.max_is_bound
    assert found.instructions_max < 2 * found.instructions_mean


@pytest.mark.parametrize("cpu", ["cortex-m0", "avr"])
def test_no_form_gives_a_warning(tmp_path, cpu):
    need(COMPILERS[cpu][0])
    write_application(tmp_path, map(forest, ["narrow", "counted", "classes", "three-trained"]))
    for language in C99, CXX11:
        run(*COMPILERS[cpu], *language, *WARNINGS, "-fsyntax-only", "all.c", cwd=tmp_path)
