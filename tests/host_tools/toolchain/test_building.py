"""Building firmware: its files, its cache, and what can go wrong on the way."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from elftools.elf.elffile import ELFFile
from sklearn.ensemble import ExtraTreesClassifier

from firmfit.codegen.header import choose_mode
from firmfit.firmware import FOLDER
from firmfit.host_tools import build, verify
from firmfit.host_tools.toolchain import compilers
from firmfit.host_tools.toolchain.building import recipe_for
from firmfit.host_tools.toolchain.footprint import elf_footprint, link_alone
from firmfit.trainer import Model
from firmfit.trainer.errors import InputError
from support import firmfit, need, need_board


@pytest.mark.parametrize("board", ["microbit", "native"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b[: len(b) // 3], lambda b: b"", lambda b: b[:99] + bytes(len(b) - 99)],
    ids=["cut short", "empty", "zeroed"],
)
def test_a_damaged_file_in_the_cache_is_built_again(models, board, damage):
    elf = build(models["rank"], board).elf
    elf.write_bytes(damage(elf.read_bytes()))
    assert verify(models["rank"], board=board).passed


@pytest.mark.parametrize("board", ["microbit", "native"])
def test_a_users_truncated_elf_is_refused(models, tmp_path, board):
    (tmp_path / "cut.elf").write_bytes(build(models["rank"], board).elf.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut short|not a whole one"):
        verify(models["rank"], board=board, elf=tmp_path / "cut.elf")


@pytest.mark.parametrize(
    "name", sorted({path.stem for path in FOLDER.rglob("*.h")} | {"firmfit", "firmfit_model", "main", "port"})
)
def test_a_model_may_be_named_after_any_file_of_the_firmware(models, name):
    board = {"dwt": "stm32f4", "nrf_uart": "microbit"}.get(name, "native")
    need_board(board)
    assert verify(models["rank"].model_copy(update={"name": name}), board=board).passed


def test_a_very_large_forest_is_table_driven_unless_speed_is_asked_for():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 99, (2000, 4))).add_prefix("x")
    model = Model.from_estimator(ExtraTreesClassifier(8, random_state=0).fit(X, np.arange(2000) % 2), X)
    assert (choose_mode(model, None), choose_mode(model, "speed")) == ("size", "speed")
    tasks = []
    found = verify(model, board="native", progress=lambda task, *_: tasks.append(task))
    assert (found.passed, found.setup.optimize) == (True, "size")
    assert tasks[:3] == ["Making test vectors", "Building for native, optimised for size", "Verifying"]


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
