"""Samples reach push exactly once, over a line that loses, damages and repeats frames."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from signal_models import many_channels, random_run, recordings, walker, with_other_push

from cable import Cable, Gremlin
from firmfit.codegen.header import header
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.link.frames import frame, parse_reply
from random_models import assert_same_answers

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the test cable needs ptys and select on pipes")
HELLO, INIT, PUSH, REFUSED = 1, 10, 12, 0x3F


@pytest.fixture(scope="module")
def model():
    return walker()


@pytest.fixture(scope="module")
def firmware(model):
    return build(model, "native").elf


def _feed(model, url, runs, **options):
    """Check every window against the reference, and give the link's counts."""
    with connect(model, port=url, **options) as device:
        results, features = device.windows(runs)
    wanted = model.front_end.windows(runs)
    np.testing.assert_array_equal(features, wanted.features)
    assert_same_answers(results, model.window_results(wanted, integer=True))
    return device.counts


def _is(operation, data):
    return data[2:3] == bytes([operation])


def test_frames_that_arrive_twice_are_fed_once(model, firmware):
    with Cable(firmware, down=lambda _, data: data + data) as cable:
        assert _feed(model, cable.url, [random_run(model, 200)]).resets == 0


def test_old_frames_that_arrive_late_are_not_fed(model, firmware):
    sent = []

    def with_an_old_one(_, data):
        if not _is(INIT, data):
            sent.append(data)
        return sent[len(sent) // 2] + data

    with Cable(firmware, down=with_an_old_one) as cable:
        assert _feed(model, cable.url, [random_run(model, 200), random_run(model, 99, 1)]).resets == 0


def test_a_lost_reply_loses_no_window(model, firmware):
    pushes = []

    def lose_every_other(_, data):
        if _is(0x80 + PUSH, data):
            pushes.append(data)
            return b"" if len(pushes) % 2 else data
        return data

    with Cable(firmware, up=lose_every_other) as cable:
        assert _feed(model, cable.url, [random_run(model, 56)]).retries >= 5


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_reset_in_mid_run_is_counted_and_the_run_starts_again(model, firmware, is_hidden):
    """A hello after the reset leaves only the refusal to show it."""

    def reset_once(cable, data):
        if cable.requests != 20:
            return data
        cable.reset()
        return frame(bytes([HELLO, 0, 0, 0])) + data if is_hidden else data

    with Cable(firmware, down=reset_once) as cable:
        assert _feed(model, cable.url, [random_run(model, 300)]).resets == 1


def test_a_reset_among_the_recordings_fails_verify_unless_it_is_allowed(model, firmware):
    table, _ = recordings(model, [400])
    with Cable(firmware) as cable:
        assert verify(model, table, port=cable.url).passed
    late = cable.requests - 60

    def reset_once(cable, data):
        if cable.requests == late:
            cable.reset()
        return data

    for allowed, fault in (False, "reset"), (True, None):
        with Cable(firmware, down=reset_once) as cable:
            found = verify(model, table, port=cable.url, allow_resets=allowed)
        assert (found.fault, found.link.resets, found.mismatches, found.signals.windows) == (fault, 1, 0, 48)


def test_a_device_that_never_lasts_a_run_is_no_crash(model, firmware):
    def reset_often(cable, data):
        cable.lives = getattr(cable, "lives", 0)
        if cable.requests > 20 + cable.lives % 2 * 5:
            cable.requests, cable.lives = 0, cable.lives + 1
            cable.reset()
        return data

    with Cable(firmware, down=reset_often) as cable:
        found = verify(model, port=cable.url, timeout=1, allow_resets=True)
    assert found.fault == "link"
    assert "resets before a run of samples is through" in found.problems[0][1]


def test_a_push_that_crashes_is_the_firmwares_fault(model, tmp_path):
    crash = "if (count != 0u && samples[0].acc_x1000 == 1234) { __builtin_trap(); }"
    text = with_other_push(model, crash + "return random_push(state, samples, count, result);")
    (tmp_path / "random.h").write_text(text)
    table, _ = recordings(model, [100])
    table.loc[50:, "acc"] = 1.234
    found = verify(model, table, board="native", header=tmp_path / "random.h", timeout=3, allow_resets=True)
    assert found.fault == "firmware"
    assert "It was working on" in found.problems[0][1]
    assert (found.failed_runs[-1][:, 0] == 1234).any()


def test_samples_and_features_that_are_longer_than_a_frame_of_40_bytes(tmp_path):
    model, sizes = many_channels(20), []
    small = "#define FIRMFIT_LINK_BUFFER 40\n#undef FIRMFIT_LINK_FIFO\n#define FIRMFIT_LINK_FIFO 1u\n"
    (tmp_path / "random.h").write_text(small + header(model))

    def measure(_, data):
        sizes.extend(len(chunk) + 2 for chunk in data.split(b"\0"))
        return data

    with Cable(build(model, "native", header=tmp_path / "random.h").elf, down=measure, up=measure) as cable:
        assert _feed(model, cable.url, [random_run(model, 21)]).retries == 0
    assert max(sizes) == 40


def test_a_link_from_before_signal_models_is_named(model, firmware):
    def refuse_init(_, data):
        if _is(0x80 + INIT, data):
            return frame(bytes([0x80 + REFUSED, parse_reply(data.strip(b"\0")).sequence]))
        return data

    with Cable(firmware, up=refuse_init) as cable:
        found = verify(model, port=cable.url)
    assert (found.fault, found.status) == ("protocol", 3)


@pytest.mark.sweep
def test_faults_of_every_kind_change_no_window(model, firmware):
    def run(seed):
        gremlin = Gremlin(seed)
        runs = [random_run(model, 48, 10 * seed + each) for each in range(8)]
        with Cable(firmware, ["tcp", "pty"][seed % 2], down=gremlin, up=gremlin) as cable:
            counts = _feed(model, cable.url, runs, timeout=120)
        return gremlin.faults, counts.resets

    with ThreadPoolExecutor(24) as threads:
        faults, resets = zip(*threads.map(run, range(24)), strict=True)
    assert sum(faults) >= 2000
    assert sum(resets) >= 30
