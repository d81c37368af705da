"""On an AVR, the limit on instructions is one on cycles."""

import pytest

from firmfit.host_tools import Budget, profile
from firmfit.trainer import Model
from signal_models import walker
from support import firmfit, need_board


@pytest.fixture(autouse=True)
def _uno():
    need_board("uno")


def test_profile_and_a_budget_hold_a_table_model_to_the_same_bound(models):
    model = models["rank"]
    bound = profile(model, board="uno").cycles_max
    assert profile(model, board="uno", max_instructions=bound).over_budget == []
    assert profile(model, board="uno", max_instructions=bound - 1).over_budget == [
        f"predict needs {bound:,} cycles, and the budget is {bound - 1:,}."
    ]
    assert isinstance(Budget(max_instructions=bound, board="uno").admit(model), Model)
    assert f"{bound:,} cycles" in Budget(max_instructions=bound - 1, board="uno").admit(model).reason


def test_a_hop_is_held_to_its_cycles():
    model, budget = walker(), Budget(max_instructions=10**6, board="uno")
    cost = budget.cost_of(budget.admit(model))
    assert cost.instructions_max is None
    found = profile(model, board="uno", max_instructions=cost.cycles_max - 1)
    assert "cycles for the worst hop seen" in found.over_budget[0]
    assert found.cycles_max <= 1.03 * cost.cycles_max


def test_train_says_that_it_counted_cycles(folder):
    train = "train clinic.csv --target died --method rank --board uno --max-instructions 400 -o new.json"
    printed = firmfit(train).stdout
    cycles = firmfit("profile new.json --board uno --json").json["cycles_max"]
    assert cycles <= 400
    assert f"at most {cycles} cycles" in printed
