"""Models that fit an Uno, and the larger programs around them."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from firmfit.codegen import generate
from firmfit.codegen.header import header
from firmfit.host_tools import Budget, profile, verify
from firmfit.host_tools.checks.choosing import Choice, Part
from firmfit.host_tools.checks.verdict import SignalCounts
from firmfit.host_tools.reports.verify_report import verification_blocks
from firmfit.host_tools.toolchain.building import TooLargeError, recipe_for
from firmfit.host_tools.toolchain.footprint import predict_footprint
from firmfit.host_tools.toolchain.room import room_warnings
from mutants import planted
from signal_models import recordings, walker
from support import firmfit, need, need_board
from uno_models import bent_model

UNO_FLASH = 32_256


@pytest.fixture(scope="module")
def model():
    need_board("uno")
    return bent_model()


def _sketch_builds(model, folder, edit=str):
    need("arduino-builder")
    generate(model, folder / "libraries/random", package="library")
    sketch = folder / "libraries/random/examples/Push/Push.ino"
    sketch.write_text(edit(sketch.read_text()))
    (folder / "built").mkdir()
    built = subprocess.run(
        [
            "arduino-builder", "-compile", "-hardware", "/usr/share/arduino/hardware",
            "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin", "-libraries", folder / "libraries",
            "-fqbn", "arduino:avr:uno", "-build-path", folder / "built",
            "-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__", sketch,
        ],
        capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert built.returncode == 0 or re.search("overflowed|too big", built.stdout + built.stderr), built.stderr
    return built.returncode == 0


def test_the_example_fits_because_it_has_one_scorer(model, tmp_path):
    assert _sketch_builds(model, tmp_path / "one")
    assert room_warnings(model, "uno", None, "speed") == []
    assert not _sketch_builds(model, tmp_path / "two", lambda text: planted(text, "#define RANDOM_ONE", "//"))


def test_a_model_that_fits_without_its_example_is_warned_of(tmp_path):
    need_board("uno")
    larger = bent_model(32)
    assert predict_footprint(larger, recipe_for(larger, "uno", None, "speed")).flash < UNO_FLASH
    assert not _sketch_builds(larger, tmp_path)
    (warning,) = room_warnings(larger, "uno", None, "speed")
    assert "not fit uno's flash" in warning


def test_a_state_that_fits_only_once_is_warned_of():
    need_board("uno")
    (warning,) = room_warnings(walker(window=6400, hop=100), "uno", None, "speed")
    assert "not fit uno's RAM" in warning


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("", "The model does not fit uno"),
        ("--max-flash 20000", "leaves a sketch too little"),
        ("--max-instructions 90000", None),
    ],
)
def test_train_knows_the_unos_ram(options, warning, tmp_path):
    """Synthetic. 32 features over 64 hops need about 3.6 KB, and an Uno has 2."""
    need_board("uno")
    moving, data = np.arange(2_000) // 200 % 2, tmp_path / "raw.csv"
    level = np.random.default_rng(0).normal(0, 10 + 90 * moving).round()
    pd.DataFrame({"level": level, "moving": moving}).to_csv(data, index=False)
    shape = "--target moving --window 64 --hop 1 --rate 10 --top 32 --method additive --board uno --json"
    trained = firmfit("train", data, shape, options, "-o", tmp_path / "m.json").json
    assert (trained["cost"]["ram_bytes"] < 2048) == bool(options)
    assert warning is None or warning in trained["warnings"][-1]


def test_a_budget_above_the_boards_flash_admits_no_more_than_that():
    need_board("uno")
    budget = Budget(max_flash=60_000, board="uno", optimize="speed")
    refusal = budget.admit(bent_model(32, knots=8))
    ((cost,),) = budget.costs.values()
    assert UNO_FLASH < cost.flash_bytes < 60_000
    assert refusal.flash == cost.flash_bytes / UNO_FLASH


@pytest.mark.parametrize("head", ["", "classes", "value"])
def test_one_scorer_gives_the_same_bits(head, tmp_path, short_test_signals):
    need("gcc")
    model = walker(head)
    (tmp_path / "random.h").write_text("#define RANDOM_ONE_SCORER\n" + header(model))
    assert verify(model, board="native", header=tmp_path / "random.h").passed


def test_profile_gives_the_sizes_of_a_model_that_only_fits_alone(model):
    alone = predict_footprint(model, recipe_for(model, "uno", None, "speed"))
    found = profile(model, board="uno", max_flash=alone.flash - 1)
    assert (found.flash_bytes, found.ram_bytes, found.cycles_max) == (alone.flash, alone.ram, None)
    assert found.over_budget
    assert "time were not measured" in found.warnings[0]
    with pytest.raises(TooLargeError, match=f"takes {alone.flash:,} of uno's 32,256 bytes"):
        profile(model, board="uno", max_instructions=10**6)


def test_after_a_failed_build_verify_shows_no_result(model, tmp_path):
    data, _ = recordings(model, [300, 300])
    files = {"junit": tmp_path / "junit.xml", "report": tmp_path / "report.html"}
    found = verify(model, data, recording="recording", board="uno", **files)
    content = found.as_dict()
    assert (found.fault, content["largest_error"], content["recordings"]) == ("tool", None, [])
    assert content["sent"].startswith("0 of 6 windows")
    for text in str(verification_blocks(model, found)), files["report"].read_text():
        assert re.search("The model itself fits.*--optimize size.*--board mega", text)
        assert "nothing was compared" in text
        assert not re.search("largest error|bit for bit|recordings:|recordings that were|retries", text)
    junit = ElementTree.parse(files["junit"])
    assert junit.find(".//property[@name='largest_error']") is None
    assert len(junit.findall(".//skipped")) == 3


def test_a_table_models_failed_build_shows_no_result(folder):
    need_board("microbit")
    (folder / "heart.h").write_text("#error heart_predict\n")
    printed = firmfit("verify heart.json clinic.csv --header heart.h", status=3).stdout
    assert "nothing was compared" in printed
    assert not re.search("largest error|bit for bit|differ on", printed)


def test_a_run_that_ends_early_lists_only_the_windows_that_it_sent():
    parts = [Part(index, f"r{index}", 0, 10, 10, range(100)) for index in range(3)]
    content = SignalCounts(Choice(parts, recordings=3, windows=30, seed=0), windows=14).as_dict()
    assert [(part["recording"], part["windows"]) for part in content["recordings"]] == [("r0", 10), ("r1", 4)]
    assert content["sent"] == "14 of 30 windows, since the run ended early"
