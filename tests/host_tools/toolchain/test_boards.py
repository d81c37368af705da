"""Every board and emulator, with real compilers."""

import pytest

from firmfit.host_tools import profile, verify
from firmfit.trainer import Model, OWODClassifier
from headed_models import model_and_table
from signal_models import recordings, walker
from support import METHODS, clinic, firmfit, need_board

# Each CPU meets every kernel in its quickest emulator. Its other emulators and boards run the same code.
EVERY_KERNEL = ["rank", "small owod", "additive", "forest"]
MODELS = {
    ("microbit", "unicorn"): ["rank", "owod", "additive", "forest", "curves-classes"],
    ("microbit", "qemu"): ["curves-value"],
    ("stm32f4", "qemu"): [*EVERY_KERNEL, "curves-value"],
    ("stm32f4", "renode"): ["rank"],
    ("nrf52840dk", "renode"): ["forest"],
    ("hifive1", "qemu"): [*EVERY_KERNEL, "curves-classes"],
    ("uno", "simavr"): [*EVERY_KERNEL, "curves-classes"],
}


@pytest.fixture(scope="module")
def models(models):
    """All emulators but Unicorn pass bytes slowly, and an OWOD has test vectors for most values of each input."""
    table = clinic()
    X, y = table[["age", "sodium", "ward"]], table.died
    small = Model.from_estimator(OWODClassifier(3, bins=10, k=2).fit(X, y), X, y, name="heart")
    return models | {"small owod": small}


@pytest.mark.parametrize(
    ("board", "emulator", "method"),
    [(*pair, method) for pair, methods in MODELS.items() for method in methods],
)
def test_bit_for_bit_and_profiled(models, board, emulator, method):
    need_board(board, emulator)
    model, table = (models[method], clinic(100)) if method in models else model_and_table(method)
    # Renode is slow to start. For size, "rank" has the same kernel as "additive".
    for optimize in ["speed"] if emulator == "renode" or method == "rank" else ["speed", "size"]:
        found = verify(model, table, board=board, emulator=emulator, optimize=optimize)
        assert found.passed, found
        assert found.rows == 100
    cost = profile(model, table[:20], board=board, emulator=emulator).as_dict()
    counted, other = ("cycles", "instructions") if board == "uno" else ("instructions", "cycles")
    assert 20 < cost[f"{counted}_max"] < 9000
    assert (cost[f"{other}_max"], cost["ram_bytes"]) == (None, 0)
    assert 100 < cost["flash_bytes"] < 9000
    assert 0 <= cost["stack_bytes"] < 200


@pytest.mark.usefixtures("short_test_signals")
@pytest.mark.parametrize(
    ("board", "emulator"),
    [
        ("microbit", "unicorn"),
        ("stm32f4", "qemu"),
        ("nrf52840dk", "renode"),
        ("hifive1", "qemu"),
        ("uno", "simavr"),
    ],
)
def test_a_signal_model_is_bit_for_bit_and_profiled(board, emulator):
    need_board(board, emulator)
    model = walker(window=64, hop=32)
    found = verify(model, recordings(model, [200])[0], board=board, emulator=emulator)
    assert found.passed, found
    assert found.signals.windows == 5
    assert found.signals.most_windows_in_a_call > 1
    cost = profile(model, board=board, emulator=emulator)
    assert 30 < (cost.cycles_per_sample if board == "uno" else cost.instructions_per_sample) < 1500
    assert 500 < cost.flash_bytes < 9000
    assert 50 < cost.ram_bytes < 200
    assert 20 < cost.stack_bytes < 300


@pytest.mark.parametrize("method", METHODS)
def test_pip_packages_alone_verify_on_the_microbit(models, method):
    found = verify(models[method], clinic(), cc="zig")
    assert found.passed, found
    assert found.setup.compiler.startswith("zig")


@pytest.mark.parametrize("board", ["stm32f4", "hifive1"])
def test_zig_builds_for_the_other_cpus(models, board):
    need_board(board, "qemu")
    assert verify(models["small owod"], board=board, cc="zig").passed


def test_doctor_and_commands_name_the_same_remedy(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = firmfit("doctor --json").json
    assert found["usable"] == ["microbit", "native"]
    remedy = next(board for board in found["boards"] if board["board"] == "hifive1")["emulators"][0]["remedy"]
    assert "qemu" in remedy.lower()
    assert remedy in firmfit("doctor").stdout
    assert remedy in firmfit("verify heart.json --board hifive1", status=3).stdout
    assert remedy in firmfit("profile heart.json --board hifive1", status=3).stderr
