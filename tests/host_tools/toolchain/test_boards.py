"""Every board and emulator, with real compilers."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from headed_models import model_and_table
from signal_models import recordings, walker

from firmfit.codegen.header import header
from firmfit.host_tools import build, profile, verify
from firmfit.host_tools.toolchain import compilers
from firmfit.host_tools.toolchain.building import recipe_for
from firmfit.host_tools.toolchain.footprint import elf_footprint, link_alone
from mutants import planted
from support import FIRMFIT, METHODS, clinic, firmfit, need, need_board

PAIRS = [
    ("microbit", "unicorn"), ("microbit", "qemu"), ("stm32f4", "qemu"), ("stm32f4", "renode"),
    ("nrf52840dk", "renode"), ("hifive1", "qemu"), ("uno", "simavr"),
]  # fmt: skip

# Each CPU meets every kernel in its quickest emulator. Its other emulators and boards run the same code.
EVERY_KERNEL = ["rank", "owod", "additive", "forest"]
MODELS = {
    ("microbit", "unicorn"): [*EVERY_KERNEL, "curves-classes"],
    ("microbit", "qemu"): ["curves-value"],
    ("stm32f4", "qemu"): [*EVERY_KERNEL, "curves-value"],
    ("stm32f4", "renode"): ["rank"],
    ("nrf52840dk", "renode"): ["forest"],
    ("hifive1", "qemu"): [*EVERY_KERNEL, "curves-classes"],
    ("uno", "simavr"): [*EVERY_KERNEL, "curves-classes"],
}


@pytest.mark.parametrize(
    ("board", "emulator", "method"), [(*pair, method) for pair in PAIRS for method in MODELS[pair]]
)
def test_bit_for_bit_and_profiled(models, board, emulator, method):
    need_board(board, emulator)
    model, table = (models[method], clinic(100)) if method in models else model_and_table(method)
    for optimize in ["speed"] if emulator == "renode" else ["speed", "size"]:
        found = verify(model, table, board=board, emulator=emulator, optimize=optimize)
        assert found.passed, found
        assert found.rows == 100
    cost = profile(model, table[:20], board=board, emulator=emulator)
    counted, other = (
        (cost.cycles_max, cost.instructions_max)
        if board == "uno"
        else (cost.instructions_max, cost.cycles_max)
    )
    assert 20 < counted < 9000
    assert (other, cost.ram_bytes) == (None, 0)
    assert 100 < cost.flash_bytes < 9000
    assert 0 <= cost.stack_bytes < 200


@pytest.mark.parametrize(("board", "emulator"), [PAIRS[0], PAIRS[2], *PAIRS[4:]])
def test_a_signal_model_is_bit_for_bit_and_profiled(board, emulator):
    need_board(board, emulator)
    model = walker(window=64, hop=32)
    found = verify(model, recordings(model, [200])[0], board=board, emulator=emulator)
    assert found.passed, found
    assert found.signals.windows == 5
    assert found.signals.most_windows_in_a_call > 1
    cost = profile(model, board=board, emulator=emulator)
    assert 30 < (cost.cycles_per_sample if board == "uno" else cost.instructions_per_sample) < 1500
    assert 500 < cost.flash_bytes < 9000
    assert 50 < cost.ram_bytes < 200
    assert 20 < cost.stack_bytes < 300


@pytest.mark.parametrize("method", METHODS)
def test_pip_packages_alone_verify_on_the_microbit(models, method):
    found = verify(models[method], clinic(), cc="zig")
    assert found.passed, found
    assert found.setup.compiler.startswith("zig")


@pytest.mark.parametrize("board", ["stm32f4", "hifive1"])
def test_zig_builds_for_the_other_cpus(models, board):
    need_board(board, "qemu")
    assert verify(models["owod"], board=board, cc="zig").passed


@pytest.mark.parametrize(
    ("board", "emulators"), [("microbit", ["unicorn", "qemu"]), ("stm32f4", ["qemu", "renode"])]
)
def test_two_emulators_count_alike(models, board, emulators):
    for emulator in emulators:
        need_board(board, emulator)
    first, second = (
        profile(models["additive"], clinic(30), board=board, emulator=name) for name in emulators
    )
    figures = ["instructions_mean", "instructions_max", "stack_bytes"]
    assert [getattr(first, name) for name in figures] == [getattr(second, name) for name in figures]


@pytest.mark.parametrize(("board", "figure"), [("microbit", "instructions_max"), ("uno", "cycles_max")])
def test_the_profile_sees_ten_added_instructions(models, tmp_path, board, figure):
    need_board(board)
    text, measured = header(models["rank"]), []
    for count in 1, 11:
        nops = '    __asm__ volatile("' + "nop\\n" * count + '");\n'
        (tmp_path / "heart.h").write_text(
            planted(text, "    uint32_t sum = HEART_START;\n", "    uint32_t sum = HEART_START;\n" + nops)
        )
        measured.append(profile(models["rank"], board=board, header=tmp_path / "heart.h"))
    assert getattr(measured[1], figure) - getattr(measured[0], figure) == 10
    assert measured[1].flash_bytes - measured[0].flash_bytes == 20


def test_flash_includes_the_helpers_that_a_function_pulls_in(models):
    need_board("microbit")
    recipe = recipe_for(models["rank"], "microbit", "gcc", "speed")
    sizes = [
        elf_footprint(
            link_alone(recipe, {"f.h": f"static int f(int a, int b) {{ return a {sign} b; }}".encode()}, "f")
        ).flash
        for sign in "+/"
    ]
    assert sizes[0] == 4
    assert sizes[1] > 200


def test_the_worst_case_needs_no_rows_and_native_counts_nothing(models):
    model = models["additive"]
    worst = profile(model, clinic(5)).instructions_max
    assert profile(model).instructions_max == worst
    assert (
        profile(model, board="native").as_dict().items()
        >= {"instructions_mean": None, "cycles_mean": None, "flash_bytes": None}.items()
    )


@pytest.mark.parametrize("cc", ["gcc", "zig"])
def test_build_writes_elf_hex_and_bin_with_the_same_bytes(folder, cc):
    need("objcopy", *(["arm-none-eabi-gcc"] if cc == "gcc" else []))
    assert cc in firmfit("build heart.json --board stm32f4 -o out --cc", cc).stdout
    subprocess.run(["objcopy", "-I", "ihex", "-O", "binary", "out/heart.hex", "from_hex"], check=True)
    with Path("out/heart.elf").open("rb") as stream:
        code = ELFFile(stream).get_section_by_name(".text").data()
    assert Path("out/heart.bin").read_bytes() == Path("from_hex").read_bytes()
    assert Path("from_hex").read_bytes().startswith(code)


def test_a_repeated_build_runs_no_compiler(models, monkeypatch):
    first = build(models["rank"])
    monkeypatch.setattr(compilers, "run", None)
    assert build(models["rank"]) == first


def _listens(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) == 0


@pytest.mark.parametrize(("board", "emulator"), PAIRS)
def test_emulate_serves_several_hosts_and_ends_with_its_parent(folder, board, emulator):
    need_board(board, emulator)
    command = [FIRMFIT, "emulate", "heart.json", "--board", board, "--emulator", emulator, "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(folder)}
    ) as parent:
        try:
            url = json.loads(parent.stdout.readline())["url"]
            assert firmfit("verify heart.json --json --port", url).json["board"] == board
            # Behind a socket, nothing says what the counter counts.
            assert firmfit("profile heart.json --json --port", url).json["cycles_mean"] is None
        finally:
            parent.kill()
    deadline = time.monotonic() + 30
    while _listens(url) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not _listens(url)  # the bridge listens until the emulator has ended


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_ends_emulate_quietly(folder):
    command = [FIRMFIT, "emulate", "heart.json", "--board", "native"]
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=restore
    ) as parent:
        url = re.search(r"socket://\S+", parent.stdout.readline())[0]
        parent.send_signal(signal.SIGINT)
        assert (parent.wait(30), parent.stderr.read()) == (0, "")
    assert not _listens(url)


def test_profile_measures_the_firmware_that_it_was_given(folder):
    firmfit("generate heart.json -o small --optimize size")
    fresh, shipped = (
        firmfit("profile heart.json --json", o).json for o in ("--optimize size", "--header small/heart.h")
    )
    assert fresh == shipped
    firmfit("build heart.json -o small --optimize size")
    assert firmfit("profile heart.json --json --elf small/heart.elf").json["flash_bytes"] is None
    firmfit("build heart.json -o other --board stm32f4")
    assert "Check --board" in firmfit("verify heart.json --elf other/heart.elf", status=2).stderr


def test_doctor_and_commands_name_the_same_remedy(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = firmfit("doctor --json").json
    assert found["usable"] == ["microbit", "native"]
    remedy = next(board for board in found["boards"] if board["board"] == "hifive1")["emulators"][0]["remedy"]
    assert "qemu" in remedy.lower()
    assert remedy in firmfit("doctor").stdout
    assert remedy in firmfit("verify heart.json --board hifive1", status=3).stdout
    assert remedy in firmfit("profile heart.json --board hifive1", status=3).stderr
