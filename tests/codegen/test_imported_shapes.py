"""The shapes and heads that only imports have, in C."""

import pytest

from firmfit.host_tools import verify
from random_imports import IMPORTED_SHAPES, random_import
from support import need_board


@pytest.mark.parametrize(
    ("board", "optimize"),
    [("native", "speed"), ("native", "size"), pytest.param("uno", "size", marks=pytest.mark.sweep)],
)
@pytest.mark.parametrize("shape", IMPORTED_SHAPES)
def test_the_c_equals_the_reference(shape, board, optimize):
    need_board(board)
    kinds = [1, 3, 6, 10]  # numbers of 16 and of 32 bits, and categories
    assert verify(random_import(shape, kinds, 0), board=board, optimize=optimize).passed
