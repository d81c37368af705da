"""NAME_PORTABLE leaves plain C, which gives the same bits."""

import re
import subprocess

import pandas as pd
import pytest

from firmfit.codegen.header import header
from firmfit.host_tools import connect
from firmfit.trainer import from_coefficients
from random_models import SHAPES, any_bits, assert_same_answers, random_model
from support import need, need_board

COMPILERS = [
    "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb",
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb",
    "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -ffreestanding",
    "avr-gcc -mmcu=atmega328p",
    "clang",
]
EXTENSION = re.compile(r"\b(?:__\w+|asm|_Pragma)\b|#\s*pragma")
WARNINGS = "-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror"


def _two_lines():
    """The Cortex-M4 takes these in one go."""
    X = pd.DataFrame({"a": [-900, 700], "b": [1, 9000]})
    return from_coefficients(X, {"a": 1.3, "b": -0.7}, 0.5, name="random")


def _compile(command, folder):
    done = subprocess.run([*command.split(), "use.c"], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def _extensions(command, folder):
    """Those in the header's own lines, after preprocessing."""
    parts = re.split(r'^# \d+ "(.*)".*$', _compile(f"{command} -E", folder), flags=re.M)
    own = [text for file, text in zip(parts[1::2], parts[2::2], strict=True) if file.endswith("random.h")]
    assert "random_predict" in "".join(own)
    return set(EXTENSION.findall("".join(own)))


@pytest.fixture(scope="module")
def headers():
    models = [_two_lines(), *(random_model(shape, [1, 5, 6, 10, 3], 2) for shape in SHAPES)]
    return [header(model, optimize) for model in models for optimize in ("speed", "size")]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_no_extension_is_left_and_nothing_warns(headers, tmp_path, compiler):
    need(compiler.split()[0])
    (tmp_path / "use.c").write_text('#include "random.h"\nint use(void) { return random_self_test(); }\n')
    for text in headers:
        (tmp_path / "random.h").write_text(text)
        assert "__attribute__" in _extensions(compiler, tmp_path)
        assert _extensions(f"{compiler} -DRANDOM_PORTABLE", tmp_path) == set()
        for language in "-xc -std=c99", "-xc++ -std=c++11":
            _compile(f"{compiler} -DRANDOM_PORTABLE {language} {WARNINGS} -fsyntax-only", tmp_path)


@pytest.mark.parametrize("board", ["microbit", "uno"])
@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_bits_are_the_same(tmp_path, shape, optimize, board):
    need_board(board)
    # The tables and self-tests of these would not fit the Uno with a wide input.
    is_tight = board == "uno" and shape in ("owod", "curves-classes", "network-classes")
    model = random_model(shape, [0, 10] if is_tight else [1, 5, 6, 10], 2)
    (tmp_path / "random.h").write_text("#define RANDOM_PORTABLE\n" + header(model, optimize))
    records = any_bits(model, 300)
    with connect(model, board=board, header=tmp_path / "random.h") as device:
        assert_same_answers(device.predict(records), model.reference(records))
        assert device.self_test()
