"""What profile counts, what it and the budgets say of the worst case, and when they pass."""

import subprocess

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from compiling import nops
from firmfit.codegen.header import header
from firmfit.host_tools import Budget, build, profile
from firmfit.host_tools.checks import connecting
from firmfit.host_tools.emulators.running import boot
from firmfit.host_tools.reports.profile_report import profile_blocks
from firmfit.host_tools.toolchain.boards import find_board
from firmfit.host_tools.worst_case import WorstCase
from firmfit.trainer import Model
from firmfit.trainer.errors import CheckError, InputError
from mutants import planted
from support import clinic, firmfit, need, need_board


def test_a_forest_passes_no_budget_that_one_of_its_rows_breaks():
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(300, 6)).round(1), random.random(300) < 0.3
    model = Model.from_estimator(
        RandomForestClassifier(10, max_depth=8, random_state=0).fit(rows, labels), rows
    )
    setup = connecting.Setup()
    with connecting.open_device(model, connecting.DeviceOptions(), setup, counting=True) as device:
        slowest = int(setup.counter.count(device.ticks(model.encode(model.read(rows)))).max())
    found = profile(model, max_instructions=slowest - 1)
    assert slowest <= found.instructions_max <= 1.25 * slowest
    assert found.max_is_bound
    assert found.over_budget
    assert found.instructions_max < found.instructions_max_flagged


def test_profile_and_a_budget_draw_the_same_line_without_system_tools(models, monkeypatch):
    monkeypatch.setenv("PATH", "")
    model = models["owod"]
    bound = profile(model).instructions_max
    assert profile(model, max_instructions=bound).over_budget == []
    assert isinstance(Budget(max_instructions=bound).admit(model), Model)
    assert "No model fits the budget" in Budget(max_instructions=bound - 1).admit(model).reason


def test_python_and_the_command_give_the_same(folder):
    found = profile(Model.load("heart.json"), max_flash=10, max_instructions=10)
    assert len(found.over_budget) == 2
    assert (
        firmfit("profile heart.json --json --max-flash 10 --max-instructions 10", status=1).json
        == found.as_dict()
    )


@pytest.mark.parametrize("keyword", ["max_flash", "max_instructions"])
@pytest.mark.parametrize("limit", [0, -5, 1.5, "60", True])
def test_a_limit_is_a_positive_whole_number(models, keyword, limit):
    with pytest.raises(InputError, match=keyword):
        profile(models["rank"], **{keyword: limit})
    with pytest.raises(InputError, match=keyword):
        Budget(**{keyword: limit})


def test_a_count_above_the_bound_is_an_error(models, monkeypatch):
    true_bound = WorstCase.bound
    monkeypatch.setattr(WorstCase, "bound", lambda *args, **options: true_bound(*args, **options) // 2)
    with pytest.raises(CheckError, match="above the bound"):
        profile(models["rank"], max_instructions=10_000)


def test_firmware_without_symbols_has_only_a_worst_seen_which_passes_no_budget(folder):
    need("arm-none-eabi-strip")
    elf = build(Model.load("heart.json")).elf
    assert firmfit("profile heart.json --json --max-instructions 9999 --elf", elf).json["max_is_bound"]
    subprocess.run(["arm-none-eabi-strip", elf, "-o", "bare.elf"], check=True)
    report = firmfit("profile heart.json --elf bare.elf").stdout
    assert "worst seen in range" in report
    assert "at most" not in report
    refusal = firmfit("profile heart.json --elf bare.elf --max-instructions 9999", status=2).stderr
    assert "no symbol heart_predict" in refusal


def test_the_cycles_of_a_board_on_a_port_are_called_the_worst_seen(models, monkeypatch):
    need_board("uno")
    monkeypatch.setattr(connecting, "is_hardware", lambda url: True)
    model = models["rank"]
    with boot(build(model, "uno").elf, find_board("uno"), "simavr") as emulator:
        found = profile(model, port=emulator.url)
    assert not found.max_is_bound
    assert found.cycles_mean <= found.cycles_max <= profile(model, board="uno").cycles_max
    assert "cycles, worst seen in range" in str(profile_blocks("heart", found))
    assert found.sources["max"].startswith("the board's cycle counter; not a bound")


@pytest.mark.parametrize(
    ("board", "emulators"), [("microbit", ["unicorn", "qemu"]), ("stm32f4", ["qemu", "renode"])]
)
def test_two_emulators_count_alike(models, board, emulators):
    for emulator in emulators:
        need_board(board, emulator)
    first, second = (
        profile(models["additive"], clinic(30), board=board, emulator=name) for name in emulators
    )
    figures = ["instructions_mean", "instructions_max", "stack_bytes"]
    assert [getattr(first, name) for name in figures] == [getattr(second, name) for name in figures]


@pytest.mark.parametrize(("board", "figure"), [("microbit", "instructions_max"), ("uno", "cycles_max")])
def test_the_profile_sees_ten_added_instructions(models, tmp_path, board, figure):
    need_board(board)
    text, start, measured = header(models["rank"]), "uint32_t sum = HEART_START;", []
    for count in 1, 11:
        (tmp_path / "heart.h").write_text(planted(text, start, start + nops(count)))
        measured.append(profile(models["rank"], board=board, header=tmp_path / "heart.h"))
    assert getattr(measured[1], figure) - getattr(measured[0], figure) == 10
    assert measured[1].flash_bytes - measured[0].flash_bytes == 20


def test_the_worst_case_needs_no_rows_and_native_counts_nothing(models):
    model = models["additive"]
    worst = profile(model, clinic(5)).instructions_max
    assert profile(model).instructions_max == worst
    assert (
        profile(model, board="native").as_dict().items()
        >= {"instructions_mean": None, "cycles_mean": None, "flash_bytes": None}.items()
    )


def test_profile_measures_the_firmware_that_it_was_given(folder):
    firmfit("generate heart.json -o small --optimize size")
    fresh, shipped = (
        firmfit("profile heart.json --json", o).json for o in ("--optimize size", "--header small/heart.h")
    )
    assert fresh == shipped
    firmfit("build heart.json -o small --optimize size")
    assert firmfit("profile heart.json --json --elf small/heart.elf").json["flash_bytes"] is None
    firmfit("build heart.json -o other --board stm32f4")
    assert "Check --board" in firmfit("verify heart.json --elf other/heart.elf", status=2).stderr
