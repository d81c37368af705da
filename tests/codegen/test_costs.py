"""A guard against regressions. The ceilings are what Debian 12's GCCs made of the saved models."""

import json

import pytest

from firmfit.host_tools import profile
from firmfit.trainer import Model
from support import ROOT, need_board

CEILINGS = json.loads((ROOT / "tests/saved/costs.json").read_text())


@pytest.mark.parametrize("case", CEILINGS)
def test_no_kernel_has_grown(case):
    shape, board, optimize = case.split()
    need_board(board)
    found, ceiling = (
        profile(Model.load(ROOT / f"tests/saved/{shape}.json"), board=board, optimize=optimize),
        CEILINGS[case],
    )
    if found.setup.compiler != ceiling["compiler"]:
        pytest.skip(f"the ceilings are those of {ceiling['compiler']}")
    grown = {name: now for name, now in vars(found).items() if name in ceiling and now > ceiling[name]}
    assert grown == {}
