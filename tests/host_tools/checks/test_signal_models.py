"""verify, stream, profile and connect with a model that takes samples."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from compiling import nops
from firmfit.codegen import generate
from firmfit.codegen.header import header
from firmfit.host_tools import build, connect, profile, stream, verify
from firmfit.host_tools.checks import choosing
from firmfit.host_tools.checks.cost import measure_cost
from firmfit.host_tools.toolchain.building import TooLargeError
from firmfit.trainer.errors import InputError
from firmfit.trainer.signals.words import describe_feature
from level_models import three_classes
from mutants import planted
from random_models import assert_same_answers
from signal_models import recordings, walker, with_other_push
from support import firmfit, need, need_board


@pytest.fixture(scope="module")
def model():
    return walker()


@pytest.fixture(autouse=True)
def _files(model, tmp_path, monkeypatch):
    """walk.json, and walk.csv with recordings of 10, 5 and no windows."""
    monkeypatch.chdir(tmp_path)
    model.save("walk.json")
    recordings(model, [100, 60, 10])[0].to_csv("walk.csv", index=False)


PUSH = "unsigned windows = random_push(state, samples, count, result);"
ONE_BY_ONE = """unsigned windows = 0u;
    while (count-- != 0u) {{
        random_sample_t sample = *samples++;
        {}
        windows += random_push(state, &sample, 1u, result);
    }}
    return windows;"""


def _problems(model, text):
    Path("wrong.h").write_text(text)
    found = verify(model, board="native", header="wrong.h", save_failures="bad.csv")
    assert found.fault == "firmware"
    assert len(pd.read_csv("bad.csv")) >= model.front_end.window
    return str(found.as_dict())


def test_a_mismatch_names_the_feature_the_recording_and_the_window_and_replays(model):
    """The fault needs one sample that no test signal has."""
    table, _ = recordings(model, [100, 60, 10])
    table.loc[135, "light"] = 7654321
    table.to_csv("walk.csv", index=False)
    fault = "if (sample.light == 7654321) { sample.light = 0; }"
    Path("wrong.h").write_text(with_other_push(model, ONE_BY_ONE.format(fault)))
    command = "verify walk.json walk.csv --board native --header wrong.h"
    shown = firmfit(command, "--save-failures bad.csv --junit out.xml --report out.html", status=1).stdout
    found = firmfit(command, "--json", status=1).json

    first = found["examples"][0]
    assert first["record"] == 'recording "r1", window 3 (end 40)'
    assert first["inputs_at_fault"] == [describe_feature(model.front_end.features[1], model.front_end)]
    assert (found["fault"], found["mismatches"], found["windows"]) == ("firmware", 3, 15)
    for text in shown, str(found), Path("out.xml").read_text(), Path("out.html").read_text():
        assert "range of light" in text
        assert "7654321" not in text
    assert 7654321 in pd.read_csv("bad.csv").light.tolist()
    assert verify(model, "bad.csv", board="native", header="wrong.h").mismatches == 1
    assert verify(model, "bad.csv", board="native").passed


@pytest.mark.parametrize(
    ("after_push", "named"),
    [
        ("return windows != 0u;", "push, which returns 1 and not"),
        ("if (windows > 1u) { result->score++; } return windows;", "the test signals in long calls"),
        ("return count == 0u ? 1u : windows;", "where no window ends"),
        ("result->flags &= 3u; return windows;", "the flag of a clipped sample"),
    ],
)
def test_a_mistake_in_what_push_gives_is_named_without_data(model, after_push, named):
    assert named in _problems(model, with_other_push(model, PUSH + after_push))


def test_an_init_that_relies_on_a_zeroed_state_is_found(model):
    lazy = """
        static void lazy_init(random_state_t *state) { if (*(uint8_t *)state != 0xFFu) { random_init(state); } }
        #define random_init lazy_init
    """
    assert "after init on a state of bytes 0xFF" in _problems(model, header(model) + lazy)


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        (" int16_t acc_x1000;", " uint16_t acc_x1000;", "the type of random_sample_t.acc_x1000"),
        ("RANDOM_RATE_MILLIHERTZ 50000u", "RANDOM_RATE_MILLIHERTZ 5000u", "RANDOM_RATE_MILLIHERTZ"),
    ],
)
def test_a_wrong_name_of_the_samples_is_named(model, right, wrong, named):
    assert named in _problems(model, planted(header(model), right, wrong))


def test_of_long_recordings_a_stated_and_seeded_part_is_sent(model, monkeypatch):
    monkeypatch.setattr(choosing, "_SECONDS", 0.15)
    table, _ = recordings(model, [200] * 11 + [2000])
    first, again, other = (verify(model, table, board="native", seed=seed) for seed in (0, 0, 1))
    found = first.as_dict()
    assert found["passed"]
    assert found["recordings"] == again.as_dict()["recordings"] != other.as_dict()["recordings"]
    assert len(found["recordings"]) >= 8
    assert found["windows"] == sum(each["windows"] for each in found["recordings"])
    assert 0 < found["windows_not_sent"] == 11 * 23 + 248 - found["windows"]

    table.to_csv("long.csv", index=False)
    shown = firmfit("verify walk.json long.csv --board native --junit out.xml --report out.html").stdout
    for text in " ".join(shown.split()), Path("out.xml").read_text(), Path("out.html").read_text():
        assert f"{found['windows']} of 501 windows" in text
    assert verify(model, table, board="native", exhaustive=True).signals.windows == 501


def test_a_model_may_be_called_firmfit():
    """Its functions then have the prefix of the link's."""
    assert profile(three_classes().model_copy(update={"name": "firmfit"})).flash_bytes > 0


def test_options_for_samples_are_refused_where_they_cannot_apply(models):
    with pytest.raises(InputError, match="--rate is for a model that takes recordings"):
        verify(models["rank"], rate=50)
    with pytest.raises(InputError, match="--recording says how to read DATA"):
        profile("walk.json", recording="r")
    assert "50" in firmfit("verify walk.json walk.csv --rate 100", status=2).stderr


def test_a_device_gives_a_result_and_features_for_each_window():
    model = walker("classes")
    table, (first, second) = recordings(model, [100, 60])
    table.loc[50, "acc"] = np.nan
    wanted = model.front_end.windows([first[:50], first[51:], second])
    with connect(model, board="native") as device:
        results, features = device.results(table), device.features(table)
    np.testing.assert_array_equal(features, wanted.features)
    assert_same_answers(results, model.window_results(wanted, integer=True))
    np.testing.assert_array_equal(
        results.class_scores, model.window_results(wanted, integer=True).class_scores
    )


def test_the_pytest_fixture_takes_recordings():
    Path("test_it.py").write_text(
        "def test_it(firmfit_device):\n    assert len(firmfit_device.results('walk.csv').label) == 15\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--firmfit-model=walk.json", "--firmfit-board=native"]
    assert subprocess.run(command).returncode == 0


def test_a_stream_keeps_the_models_rate_and_logs_each_window(model):
    table, runs = recordings(model, [40])
    started = time.monotonic()
    assert stream(model, table, board="native", log="log.csv").passed
    assert time.monotonic() - started >= 40 / 50
    log = pd.read_csv("log.csv")
    assert log.end.tolist() == [24, 32, 40]
    assert (log.seconds >= log.end / 50).all()
    assert (
        log.score.tolist() == model.window_results(model.front_end.windows(runs), integer=True).score.tolist()
    )


def test_a_stream_is_disturbed_by_its_seed_and_notices_wrong_firmware():
    model = walker("value")
    model.save("walk.json")
    command = "stream walk.json walk.csv --board native --rate 1e6"
    lines = firmfit(command).stdout.splitlines()
    assert [line.split()[:2] for line in lines[9:11]] == [
        ["recording=r0", "end=96"],
        ["recording=r1", "end=24"],
    ]
    disturbed = f"{command} --json --noise 2 --spikes 0.05 --dropouts 0.005"
    found, again = firmfit(disturbed).json, firmfit(disturbed).json
    assert found["records"] + found["windows_lost"] == 15
    assert found["windows_lost"] == again["windows_lost"] > 0
    assert found["label_changes"] == again["label_changes"] > 0
    Path("wrong.h").write_text(with_other_push(model, ONE_BY_ONE.format("sample.light /= 2;")))
    assert firmfit(command, "--header wrong.h --json", status=1).json["mismatches"] == 15


def test_profile_and_a_budget_agree_on_a_hop_and_check_each_limit(model):
    found = firmfit("profile walk.json walk.csv --json").json
    cost = measure_cost(model, None, None, "speed", counting=True)
    assert (found["flash_bytes"], found["ram_bytes"]) == (cost.flash_bytes, cost.ram_bytes)
    assert found["instructions_mean"] < found["instructions_max"] == cost.instructions_max
    assert found["instructions_per_sample"] == pytest.approx(found["instructions_mean"] / 8, abs=0.02)
    assert (found["max_is_bound"], found["samples_per_call"]) == (False, 8)
    with connect(model) as device:
        assert device.feed.room.state_bytes == found["ram_bytes"]

    limits = {
        "max_flash": cost.flash_bytes,
        "max_ram": cost.ram_bytes,
        "max_instructions": cost.instructions_max,
    }
    assert profile(model, **limits).over_budget == []
    options = [f"--{name.replace('_', '-')}={limit - 1}" for name, limit in limits.items()]
    shown = firmfit("profile walk.json", *options, status=1).stdout
    assert shown.count("FAILED") == 3
    assert "worst seen" in shown


def test_a_hop_counts_each_instruction_of_push_once(model):
    need_board("microbit")

    def with_nops(count):
        Path("random.h").write_text(with_other_push(model, f"{PUSH} {nops(count)} return windows;"))
        return profile(model, header="random.h")

    few, more = with_nops(2), with_nops(12)
    assert more.instructions_max - few.instructions_max == 10
    assert more.instructions_mean - few.instructions_mean == pytest.approx(10)


def test_a_hop_that_outgrows_an_unos_fifo_is_split_and_a_state_that_outgrows_its_ram_is_refused():
    need_board("uno")
    found = profile(walker(window=200, hop=200), board="uno")
    assert found.samples_per_call < found.hop == 200
    assert found.cycles_per_sample > 100
    with pytest.raises(
        TooLargeError, match=r"bytes of RAM, and uno has 2,048.*--board mega, which has 8,192"
    ):
        build(walker(window=6400, hop=100), "uno")


def test_the_link_package_of_a_signal_model_compiles_without_a_warning(model):
    need("gcc")
    generate(model, "link", package="link")
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-O2"]
    subprocess.run(["gcc", *strict, "-c", "link/firmfit_link.c"], check=True)
