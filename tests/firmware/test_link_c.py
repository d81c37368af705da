"""The device's side of the link."""

import struct
import subprocess
import zlib

import pytest
from cobs import cobs

from alarm_models import with_alarm
from firmfit.codegen.interface import interface_of
from firmfit.codegen.packages.generating import link_sources
from firmfit.firmware import FOLDER
from firmfit.host_tools.toolchain.building import model_header, recipe_for
from firmfit.host_tools.toolchain.footprint import elf_footprint
from signal_models import random_run, walker
from support import ROOT, clinic, need, need_board

# These and the frames below are from docs/protocol.md, without the host's code. A request's sequence number follows.
HELLO, PREDICT, INIT, LOAD, PUSH, ALARM_STEPS, REPLY = 1, 4, 10, 11, 12, 13, 0x80
FUZZER_RUNS = 30_000


def _frame(body):
    return b"\0" + cobs.encode(body + struct.pack("<I", zlib.crc32(body))) + b"\0"


def _about_a_record(model):
    record = model.encode(model.read(clinic()[:1]))
    answer = model.reference(record)
    return {
        "greeting": _frame(bytes([HELLO, 7, 0, 0])),
        "question": _frame(bytes([PREDICT, 8, 0, 0]) + interface_of(model).pack(record)),
        "reply": _frame(
            struct.pack("<BBiBB", REPLY | PREDICT, 8, answer.score[0], answer.label[0], answer.flags[0])
        ),
    }


def _about_a_window(model):
    """Init as number 1, and a window's samples, which push number 2 feeds in calls of 3."""
    run = random_run(model, model.front_end.window)
    windows = model.front_end.windows([run])
    answer, features = model.window_results(windows, integer=True), windows.features.astype("<i2").tobytes()
    load = struct.pack("<BBHHH", LOAD, 9, 2, 0, 0) + interface_of(model).samples.pack(run)
    result = struct.pack("<iBB", answer.score[0], answer.label[0], answer.flags[0])
    return {
        "greeting": _frame(bytes([HELLO, 7, 0, 0])) + _frame(bytes([INIT, 8, 1, 0])) + _frame(load),
        "question": _frame(struct.pack("<BBHHHHHHB", PUSH, 10, 2, 0, len(run), 3, 0, 0, len(features))),
        "reply": _frame(struct.pack("<BBII", REPLY | PUSH, 10, 0, 1) + result + features),
    }


def _about_an_alarm():
    """Two of 17: a restart and a positive result as numbers 1 and 2, then three more, which raise it and keep it on."""
    start = (
        struct.pack("<BBH", ALARM_STEPS, 8, 1) + struct.pack("<BBI", 0, 0, 0) + struct.pack("<BBI", 1, 2, 1)
    )
    return {
        "greeting": _frame(bytes([HELLO, 7, 0, 0])) + _frame(start),
        "question": _frame(struct.pack("<BBHBBI", ALARM_STEPS, 9, 3, 1, 2, 3)),
        "reply": _frame(struct.pack("<BBIBB", REPLY | ALARM_STEPS, 9, 1, 4, 3)),
    }


@pytest.mark.parametrize("method", ["additive", "forest", "signals", "alarm"])
def test_the_parser_survives_fuzzing_and_answers_the_next_good_frame(models, tmp_path, method):
    need("clang")
    model = models[method] if method in models else walker(window=8, hop=4)
    frames = _about_a_window(model) if model.front_end else _about_a_record(model)
    if method == "alarm":
        model, frames = with_alarm(model, 2, 17, 300), _about_an_alarm()
    arrays = [
        f"static const uint8_t {name}[] = {{{', '.join(map(str, data))}}};\n" for name, data in frames.items()
    ]
    for name, content in (
        model_header(model, "speed") | link_sources(model) | {"expected.h": "".join(arrays).encode()}
    ).items():
        (tmp_path / name).write_bytes(content)
    sanitisers = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    # The CRC's loops would take most of the fuzzer's time and guide it nowhere. The sanitisers still watch them.
    (tmp_path / "unguided.txt").write_text("fun:crc32\n")
    sanitisers.append("-fsanitize-coverage-ignorelist=unguided.txt")
    subprocess.run(
        ["clang", "-O1", *sanitisers, "-I.", "-DFIRMFIT_LINK_FIFO=200u", ROOT / "tests/firmware/fuzz_link.c"],
        cwd=tmp_path,
        check=True,
    )
    run = subprocess.run(
        ["./a.out", "-seed=1", f"-runs={FUZZER_RUNS}", "-max_len=600", "-len_control=0", "-print_funcs=0"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-3000:]
    assert f"Done {FUZZER_RUNS} runs" in run.stderr


@pytest.mark.parametrize("board", ["microbit", "nrf52840dk", "stm32f4", "hifive1", "uno"])
def test_the_link_adds_at_most_2_kb_of_flash_and_256_bytes_of_ram(models, board):
    need_board(board)
    model = models["rank"]
    recipe, header = recipe_for(model, board, "gcc", "speed"), model_header(model, "speed")
    without = b"""#include "board.h"
        #include "heart.h"
        typedef void (*any)(void);
        any volatile kept;
        int main(void) {
            firmfit_board_init();
            kept = (any)heart_predict; kept = (any)heart_explain;
            kept = (any)heart_probability; kept = (any)heart_self_test;
            firmfit_board_write((uint8_t)(firmfit_board_read() + firmfit_board_counter()));
        }"""
    before = elf_footprint(recipe.firmware(header | {"main.c": without}))
    after = elf_footprint(
        recipe.firmware(header | link_sources(model) | {"main.c": (FOLDER / "start/main.c").read_bytes()})
    )
    assert 500 < after.flash - before.flash <= 2048
    assert after.ram - before.ram <= 256 + interface_of(model).record_bytes - 4  # `kept` has 4 bytes
