"""NAME_PORTABLE leaves plain C, which gives the same bits."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from compiling import C99, COMPILERS, CXX11, WARNINGS, run, write_application
from firmfit.codegen.header import header
from firmfit.host_tools import connect
from random_models import SHAPES, any_bits, random_model, two_lines
from same_bits import assert_same_records
from support import need, need_board

EXTENSION = re.compile(r"\b(?:__\w+|asm|_Pragma)\b|#\s*pragma")


def _extensions(command, folder, names):
    """For each header, those in its own lines after preprocessing."""
    _, *parts = re.split(r'^# \d+ "(.*)".*$', run(*command, "-E", "all.c", cwd=folder), flags=re.M)
    lines = defaultdict(str)
    for file, text in zip(parts[::2], parts[1::2], strict=True):
        lines[Path(file).stem] += text
    assert all(f"{name}_predict" in lines[name] for name in names)
    return [set(EXTENSION.findall(lines[name])) for name in names]


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    models = [two_lines(), *(random_model(shape, [1, 5, 6, 10, 3], 2) for shape in SHAPES)]
    return folder, write_application(folder, models)


@pytest.mark.parametrize("compiler", ["cortex-m0", "cortex-m4", "risc-v", "avr", "clang"])
def test_no_extension_is_left_and_nothing_warns(application, compiler):
    (folder, names), usual = application, COMPILERS[compiler]
    need(usual[0])
    portable = [*usual, *(f"-D{name.upper()}_PORTABLE" for name in names)]
    assert all("__attribute__" in found for found in _extensions(usual, folder, names))
    assert set().union(*_extensions(portable, folder, names)) == set()
    for language in C99, CXX11:
        run(*portable, *language, *WARNINGS, "-fsyntax-only", "all.c", cwd=folder)


@pytest.mark.parametrize("board", ["microbit", "uno"])
@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_bits_are_the_same(tmp_path, shape, optimize, board):
    need_board(board)
    # The tables and self-tests of these would not fit the Uno with a wide input.
    is_tight = board == "uno" and shape in ("owod", "curves-classes", "network-classes")
    model = random_model(shape, [0, 10] if is_tight else [1, 5, 6, 10], 2)
    (tmp_path / "random.h").write_text("#define RANDOM_PORTABLE\n" + header(model, optimize))
    with connect(model, board=board, header=tmp_path / "random.h") as device:
        assert_same_records(device, any_bits(model, 300))
