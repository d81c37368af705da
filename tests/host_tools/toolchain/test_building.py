"""Building and verifying from Python, and what can go wrong on the way."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from firmfit.codegen import generate
from firmfit.codegen.header import choose_mode, header
from firmfit.firmware import FOLDER
from firmfit.host_tools import build, verify
from firmfit.trainer import Model, read_table
from firmfit.trainer.errors import InputError
from mutants import planted
from support import clinic, firmfit, need_board


def _contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("package", "board", "one_file"),
    [("link", None, "firmfit_link.c"), ("platformio", "ststm32:nucleo_f401re", "platformio.ini")],
)
def test_generate_writes_what_the_command_does(folder, models, package, board, one_file):
    firmfit(
        f"generate heart.json -o command --optimize size --package {package}",
        f"--board {board}" if board else "",
    )
    paths = generate(models["additive"], "python", package=package, board=board, optimize="size")
    assert Path("python", one_file) in paths
    assert _contents("python") == _contents("command")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"board": "uno"}, "belongs to --package platformio"),
        ({"package": "platformio", "board": "hifive1"}, "knows no PlatformIO board"),
        ({"package": "zip"}, "Choose library, platformio or link"),
        ({"package": "link", "optimize": "fast"}, "Choose speed or size"),
    ],
)
def test_generate_refuses_what_the_command_does(models, tmp_path, keywords, message):
    with pytest.raises(InputError, match=message):
        generate(models["rank"], tmp_path, **keywords)
    assert not _contents(tmp_path)


def test_build_and_verify_write_what_the_commands_do(folder, models):
    model = models["additive"]
    firmfit("build heart.json -o command")
    assert [path.name for path in build(model, output="python").files] == [
        "heart.elf",
        "heart.hex",
        "heart.bin",
    ]
    assert _contents("python") == _contents("command")

    Path("heart.h").write_text(planted(header(model), "in->age)", "in->age | 1u)"))
    clinic().to_csv("bare.csv", index=False, header=False)
    names = list(clinic())
    command = (
        "verify heart.json bare.csv --board native --header heart.h --save-failures a.csv --json --columns"
    )
    printed = firmfit(command, ",".join(names), status=1).json
    outputs = {"save_failures": "b.csv", "junit": "b.xml", "report": "b.html"}
    found = verify(model, read_table("bare.csv", columns=names), board="native", header="heart.h", **outputs)
    timing = {"seconds": 0, "retries": 0, "skipped_bytes": 0}
    assert json.loads(json.dumps(found.as_dict())) | timing == printed | timing
    assert Path("b.csv").read_text() == Path("a.csv").read_text()
    assert 'failures="1"' in Path("b.xml").read_text()
    assert "FAILED" in Path("b.html").read_text()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"data": "clinic.csv", "junit": "clinic.csv"}, "also an input"),
        ({"report": "."}, "is a folder"),
        ({"optimize": "fast", "port": "loop://"}, "Choose speed or size"),
    ],
)
def test_verify_refuses_bad_keywords_before_it_runs(folder, models, keywords, message):
    with pytest.raises(InputError, match=message):
        verify(models["additive"], **keywords)


@pytest.mark.parametrize("board", ["microbit", "native"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 3], lambda b: b"", lambda b: b[:99] + bytes(len(b) - 99)]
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


def test_verify_does_not_write_over_the_file_of_a_table(folder, models):
    with pytest.raises(InputError, match="also an input"):
        verify(models["rank"], read_table("clinic.csv"), junit="clinic.csv")
