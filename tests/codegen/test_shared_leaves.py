"""A forest of one score whose leaves are often alike keeps each value once, and a byte for each leaf."""

import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

from firmfit.codegen.header import header
from firmfit.host_tools import profile, verify
from firmfit.trainer import Model
from support import need_board


@pytest.fixture(scope="module")
def fitted():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X = X.rank(method="min")  # whole numbers, which fit 16 bits
    source = RandomForestClassifier(30, max_depth=6, random_state=0).fit(X, y)
    return source, Model.from_estimator(source, X), X


@pytest.mark.parametrize("board", ["native", "uno"])
def test_it_gives_the_same_bits(fitted, board):
    need_board(board)
    _, model, X = fitted
    assert "model_kinds[]" in header(model, "size")
    assert verify(model, X[:50], board=board, optimize="size").passed


def test_it_takes_less_than_two_bytes_a_leaf_and_its_time_has_a_bound(fitted):
    """A split's row takes four bytes, and the code, the ranges and the different leaves under 700."""
    need_board("microbit")
    source, model, _ = fitted
    leaves = sum(tree.get_n_leaves() for tree in source)
    found = profile(model, optimize="size")
    assert found.flash_bytes < 4 * (leaves - len(source)) + leaves + 700
    assert found.max_is_bound
