"""The search for a stride, on made-up losses."""

import numpy as np
import pytest

from firmfit.trainer.learning.lines import Line
from firmfit.trainer.learning.strides import best_stride


@pytest.mark.parametrize("start", [1, 4, 16])
def test_the_stride_of_the_least_loss_is_found_from_any_start(start):
    losses = {1: 9, 2: 9, 4: 5, 8: 3, 16: 4}  # within the first two, no feature fits

    def line_at(stride):
        return Line([0] if stride > 2 else [], np.zeros((1, 1)), losses[stride])

    assert best_stride(line_at, list(losses), start)[0] == 8
