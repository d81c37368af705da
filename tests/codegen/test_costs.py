"""A guard against regressions. The ceilings are what Debian 12's GCCs made of the saved models and seeded forests."""

import json

import pytest

from firmfit.host_tools import profile
from forest_models import FORESTS, forest
from support import ROOT, need_board

CEILINGS = json.loads((ROOT / "tests/saved/costs.json").read_text())


@pytest.mark.parametrize("case", CEILINGS)
def test_no_kernel_has_grown(case):
    (name, board, optimize), ceiling = case.split(), CEILINGS[case]
    need_board(board)
    model = forest(name) if name in FORESTS else ROOT / f"tests/saved/{name}.json"
    found = profile(model, board=board, optimize=optimize)
    if found.setup.compiler != ceiling["compiler"]:
        pytest.skip(f"the ceilings are those of {ceiling['compiler']}")
    costs = {cost: getattr(found, cost) for cost in ceiling.keys() - {"compiler"}}
    assert {cost: now for cost, now in costs.items() if now > ceiling[cost]} == {}
