"""Firmware that crashes or hangs fails verify, which names the record or the samples that did it."""

import re
import time
from types import SimpleNamespace

import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import verify
from firmfit.host_tools.link import resets, session
from firmfit.host_tools.link.exchange import Link
from firmfit.host_tools.link.frames import Operation
from mutants import planted
from signal_models import recordings, walker, with_other_push
from support import need_board

PREDICT, EXPLAIN = "    uint32_t sum = HEART_START;", "    heart_term_t explanation ="
TRAP = "__builtin_trap();"
TIMEOUT = 90


@pytest.fixture
def _slow_resets(monkeypatch):
    """Each seems to take a third of the timeout. So the host gives up after as few on any computer."""
    exchange, skipped = Link.exchange, 0

    def noting_resets(*arguments):
        nonlocal skipped
        reply = exchange(*arguments)
        if reply and reply.operation == Operation.NOT_GREETED:
            skipped += TIMEOUT / 3
        return reply

    monkeypatch.setattr(Link, "exchange", noting_resets)
    for module in resets, session:
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + skipped))


def _at_the_highest_age(model, place, statement, folder):
    """A header that runs the statement at that place."""
    text = planted(header(model), place, f"if (in->age == HEART_AGE_MAX) {{ {statement} }}\n{place}")
    (folder / "heart.h").write_text(text)
    return folder / "heart.h"


@pytest.mark.usefixtures("_slow_resets")
@pytest.mark.parametrize(
    ("board", "place", "crash", "doing"),
    [
        ("microbit", PREDICT, TRAP, "working on"),
        ("native", PREDICT, "*(volatile int *)0 = 0;", "working on"),
        ("native", EXPLAIN, TRAP, "explaining"),
        ("uno", PREDICT, "((void (*)(void))0x3F00)();", "working on"),
    ],
    ids=["trap", "null pointer", "trap in explain", "wild jump"],
)
def test_a_header_that_crashes_fails_with_the_record(models, tmp_path, board, place, crash, doing):
    if board == "uno":  # pip's Zig builds for the others
        need_board(board)
    model = models["rank"]
    path = _at_the_highest_age(model, place, crash, tmp_path)
    found = verify(model, board=board, header=path, timeout=TIMEOUT, allow_resets=True)
    assert (found.fault, found.status) == ("firmware", 1)
    assert re.search(rf"may be crashing. It was {doing} test vector \d+\.", found.problems[0][1])
    assert found.failed_records[-1][:, 0].tolist() == [model.inputs[0].high]


@pytest.mark.usefixtures("_slow_resets", "short_test_signals")
def test_a_push_that_crashes_fails_with_the_samples(tmp_path):
    model, path = walker(), tmp_path / "random.h"
    crash = f"if (count != 0u && samples[0].acc_x1000 == 1234) {{ {TRAP} }}"
    path.write_text(with_other_push(model, crash + "return random_push(state, samples, count, result);"))
    table, _ = recordings(model, [100])
    table.loc[50:, "acc"] = 1.234
    found = verify(model, table, board="native", header=path, timeout=TIMEOUT, allow_resets=True)
    assert found.fault == "firmware"
    assert "It was working on" in found.problems[0][1]
    assert (found.failed_runs[-1][:, 0] == 1234).any()


def test_firmware_that_hangs_in_our_emulator_is_no_link_failure(models, tmp_path):
    model = models["rank"]
    path = _at_the_highest_age(model, PREDICT, "while (*(const volatile int16_t *)&in->age) {}", tmp_path)
    found = verify(model, board="native", header=path, timeout=2)
    assert found.fault == "firmware"
    assert model.inputs[0].high in found.failed_records[-1][:, 0]
