"""Samples reach push exactly once, over a line that loses, damages and repeats frames."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from cable import Cable, Gremlin, hidden_reset, once, operation_of, refusing, reset
from firmfit.codegen.header import header
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.link.frames import REPLY, Operation
from same_bits import assert_same_windows
from signal_models import many_channels, random_run, recordings, walker

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the test cable needs ptys and select on pipes")


@pytest.fixture(scope="module")
def model():
    return walker()


@pytest.fixture(scope="module")
def firmware(model):
    return build(model, "native").elf


def _feed(model, url, runs, **options):
    """Check every window against the reference, and give the link's counts."""
    with connect(model, port=url, **options) as device:
        assert_same_windows(device, runs)
    return device.counts


def test_frames_that_arrive_twice_are_fed_once(model, firmware, clock):
    with Cable(firmware, down=lambda _, data: data + data) as cable:
        assert _feed(model, cable.url, [random_run(model, 200)]).resets == 0


def test_old_frames_that_arrive_late_are_not_fed(model, firmware, clock):
    sent = []

    def with_an_old_one(_, data):
        if operation_of(data) != Operation.INIT:
            sent.append(data)
        return sent[len(sent) // 2] + data

    with Cable(firmware, down=with_an_old_one) as cable:
        assert _feed(model, cable.url, [random_run(model, 200), random_run(model, 99, 1)]).resets == 0


def test_a_lost_reply_loses_no_window(model, firmware, clock):
    is_lost = cycle([True, False])

    def lose_every_other(_, data):
        return clock.lose() if operation_of(data) == REPLY | Operation.PUSH and next(is_lost) else data

    with Cable(firmware, up=lose_every_other) as cable:
        assert _feed(model, cable.url, [random_run(model, 56)]).retries == 5  # one for each window


@pytest.mark.parametrize("mishap", [reset, hidden_reset])
def test_a_reset_in_mid_run_is_counted_and_the_run_starts_again(model, firmware, clock, mishap):
    with Cable(firmware, down=once(20, mishap)) as cable:
        assert _feed(model, cable.url, [random_run(model, 300)]).resets == 1


@pytest.mark.usefixtures("short_test_signals")
def test_a_reset_among_the_recordings_fails_verify_unless_it_is_allowed(model, firmware, clock):
    table, _ = recordings(model, [400])
    with Cable(firmware) as cable:
        assert verify(model, table, port=cable.url).passed
    among_the_recordings = cable.requests - 60
    for allowed, fault in (False, "reset"), (True, None):
        with Cable(firmware, down=once(among_the_recordings, reset)) as cable:
            found = verify(model, table, port=cable.url, allow_resets=allowed)
        assert (found.fault, found.link.resets, found.mismatches, found.signals.windows) == (fault, 1, 0, 48)


def test_a_device_that_never_lasts_a_run_is_no_crash(model, firmware, clock):
    """A crash would come at the same place each time."""
    lives = cycle([20, 25])
    requests_left = next(lives)

    def reset_often(cable, data):
        nonlocal requests_left
        requests_left -= 1
        if requests_left == 0:
            requests_left = next(lives)
            clock.sleep(1)
            cable.reset()
        return data

    with Cable(firmware, down=reset_often) as cable:
        found = verify(model, port=cable.url, timeout=3, allow_resets=True)
    assert found.fault == "link"
    assert "resets before a run of samples is through" in found.problems[0][1]


def test_samples_and_features_that_are_longer_than_a_frame_of_40_bytes(tmp_path, clock):
    model = many_channels(20)
    small = "#define FIRMFIT_LINK_BUFFER 40\n#undef FIRMFIT_LINK_FIFO\n#define FIRMFIT_LINK_FIFO 1u\n"
    (tmp_path / "random.h").write_text(small + header(model))
    with Cable(build(model, "native", header=tmp_path / "random.h").elf) as cable:
        assert _feed(model, cable.url, [random_run(model, 21)]).retries == 0
    assert cable.longest_frame == 40


def test_a_link_from_before_signal_models_is_named(model, firmware, clock):
    with Cable(firmware, up=refusing(Operation.INIT)) as cable:
        found = verify(model, port=cable.url)
    assert (found.fault, found.status) == ("protocol", 3)
    assert "takes no samples" in found.problems[0][1]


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
