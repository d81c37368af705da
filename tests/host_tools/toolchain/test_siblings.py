"""Boards that share a family's port. Their families meet every scorer in test_boards.py, and they every task."""

from xml.etree import ElementTree

import pytest

from firmfit.firmware import boards_with
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.building import TooLargeError
from firmfit.trainer.errors import InputError
from random_models import any_bits, random_model
from same_bits import assert_same_records, assert_same_windows
from signal_models import random_run, walker
from support import firmfit, need_board

FIRST_OF_THEIR_FAMILY = {"microbit", "nrf52840dk", "stm32f4", "hifive1", "uno", "native"}
SIBLINGS = [name for name in BOARDS if name not in FIRST_OF_THEIR_FAMILY]


@pytest.mark.parametrize("shape", ["trees", "curves-classes", "curves-value"])
@pytest.mark.parametrize("board", SIBLINGS)
def test_every_task(board, shape):
    need_board(board)
    model = random_model(shape, [1, 10], 2)
    records = any_bits(model, 30)
    with connect(model, board=board, timeout=60) as device:
        assert_same_records(device, records)
        assert device.session.hello.board == board
        assert device.ticks(records[:3]).min() > 0


def _assert_same_windows(model, board, samples):
    with connect(model, board=board, timeout=60) as device:
        assert_same_windows(device, [random_run(model, samples)])
        assert device.self_test()


@pytest.mark.parametrize("board", SIBLINGS)
def test_a_signal_model(board):
    need_board(board)
    _assert_same_windows(walker(), board, samples=60)


def test_a_mega_holds_a_state_that_an_uno_cannot():
    need_board("mega")
    model = walker(window=64, hop=1)
    with pytest.raises(TooLargeError, match="--board mega"):
        build(model, "uno")
    _assert_same_windows(model, "mega", samples=70)


@pytest.mark.parametrize(
    ("built_for", "board"), [("hifive1", "hifive1-revb"), ("hifive1-revb", "hifive1"), ("uno", "mega")]
)
def test_a_siblings_firmware_is_refused(built_for, board):
    need_board(board)
    model = random_model("trees", [1, 10], 2)
    with pytest.raises(InputError, match="Check --board"):
        verify(model, board=board, elf=build(model, built_for).elf)


def test_every_folder_with_a_port_has_a_row():
    assert sorted(BOARDS) == boards_with("board.c")


def test_junit_cases_from_two_boards_or_modes_have_different_names(folder):
    """GitLab drops all but the first of the cases with one class and name."""
    need_board("mega")
    cases = []
    for options in "--board mega", "--board native", "--board native --optimize size":
        firmfit("verify heart.json --junit out.xml", options)
        found = ElementTree.parse("out.xml").iter("testcase")
        cases += [(case.get("classname"), case.get("name")) for case in found]
    assert len(set(cases)) == len(cases) >= 12
    assert cases[0] == ("firmfit.heart.mega.simavr.avr-gcc.speed", "link")
