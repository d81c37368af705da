"""The kernels of fitted curves per class, whose sums outnumber a Cortex-M0's low registers. The table is synthetic."""

import numpy as np
import pandas as pd
import pytest

from firmfit.host_tools import connect
from firmfit.host_tools.checks.cost import measure_cost
from firmfit.trainer import load_dataset
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.settings import Setting
from firmfit.trainer.fitting.training import make_model
from random_models import any_bits
from same_bits import assert_same_records
from support import need_board

CLASSES = 8
PLANS = {
    "bent": {"segments": 3, "prior": 0.7},
    "pruned": {"segments": 1, "prior": 2.0, "curves": 3},
}


@pytest.fixture(scope="module", params=PLANS)
def fitted(request):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 4)).round(1)).add_prefix("x")
    logits = table.to_numpy() @ random.normal(size=(4, CLASSES))
    table = table.assign(
        ward=random.choice(["east", "north", "west"], 400),
        smoker=random.choice(["no", "yes"], 400),
        y=(logits + random.gumbel(size=logits.shape)).argmax(axis=1),
    )
    data = load_dataset(table, "y", task="multiclass")
    setting = Setting("additive", tuple(PLANS[request.param].items()), 6)
    return setting, make_model(data, setting, Search(data, [setting]).fit(setting), "wards")


@pytest.mark.parametrize("board", ["microbit", "mega"])
def test_a_device_gives_the_same_bits(fitted, board):
    need_board(board)
    _, model = fitted
    with connect(model, board=board, optimize="speed") as device:
        assert_same_records(device, any_bits(model, 200))


def test_the_estimate_of_flash_is_near_the_compiled_kernel(fitted):
    need_board("microbit")
    setting, model = fitted
    compiled = measure_cost(model, "microbit", None, "speed", counting=False).flash_bytes
    assert setting.flash(CLASSES) == pytest.approx(compiled, rel=0.3)
