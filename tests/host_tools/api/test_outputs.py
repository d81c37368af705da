"""The functions that write files write what their commands do, and refuse what they refuse."""

import json
from pathlib import Path

import pytest

from firmfit.codegen import generate
from firmfit.codegen.header import header
from firmfit.host_tools import build, verify
from firmfit.trainer import read_table
from firmfit.trainer.errors import InputError
from mutants import planted
from support import clinic, firmfit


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
        ({"optimize": "fast"}, "Choose speed or size"),
    ],
)
def test_verify_refuses_bad_keywords_before_it_runs(folder, models, keywords, message):
    with pytest.raises(InputError, match=message):
        verify(models["additive"], **keywords)


def test_verify_does_not_write_over_the_file_of_a_table(folder, models):
    with pytest.raises(InputError, match="also an input"):
        verify(models["rank"], read_table("clinic.csv"), junit="clinic.csv")
