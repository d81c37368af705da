"""Results reach a device's alarm exactly once, over a line that loses, damages and repeats frames."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from alarm_models import table_model, with_alarm
from cable import Cable, Gremlin, hidden_reset, once, refusing, reset
from firmfit.host_tools import build, connect, verify
from firmfit.host_tools.link.alarm_steps import Action, Step
from firmfit.host_tools.link.feeding import AlarmReading, Block
from firmfit.host_tools.link.frames import Operation
from firmfit.trainer import Label
from firmfit.trainer.heads.results import Results
from firmfit.trainer.signals.alarm import AlarmState
from level_models import two_classes

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the test cable needs ptys and select on pipes")


@pytest.fixture(scope="module")
def model():
    return table_model(3, 5, 11)


@pytest.fixture(scope="module")
def firmware(model):
    return build(model, "native").elf


def _follow(model, url, restart_every=200, **options):
    """Check every state against the reference, and give the link's counts."""
    labels = np.random.default_rng(0).choice(3, 600, p=[0.2, 0.3, 0.5])
    restarts = np.arange(len(labels)) % restart_every == 0
    with connect(model, port=url, **options) as device:
        # The second call goes on in mid-run.
        states = [device.follow(labels[part], restarts[part]) for part in (slice(70), slice(70, None))]
    wanted = model.alarm_states(Results(labels, labels, labels), restarts)
    np.testing.assert_array_equal(np.concatenate(states), wanted)
    assert set(wanted) == set(AlarmState)
    return device.counts


def test_frames_that_arrive_twice_are_taken_once(model, firmware, clock):
    with Cable(firmware, down=lambda _, data: data + data) as cable:
        assert _follow(model, cable.url).resets == 0


def test_after_lost_replies_the_shorter_repeat_undoes_the_first_try(model, firmware, clock):
    sizes = {}

    def note_size(cable, data):
        sizes[cable.requests] = len(data)
        return data

    def lose_two(cable, data):
        return clock.lose() if cable.requests in (5, 6) else data

    with Cable(firmware, down=note_size, up=lose_two) as cable:
        assert _follow(model, cable.url).resets == 0
    assert sizes[5] == sizes[6] > sizes[7]


@pytest.mark.parametrize("mishap", [reset, hidden_reset])
def test_after_a_reset_the_results_since_the_last_restart_are_given_again(model, firmware, clock, mishap):
    with Cable(firmware, down=once(5, mishap)) as cable:
        assert _follow(model, cable.url).resets == 1


def test_a_link_from_before_alarms_is_named(model, firmware, clock):
    with Cable(firmware, up=refusing(Operation.ALARM_STEPS)) as cable:
        found = verify(model, port=cable.url)
    assert (found.fault, found.status) == ("protocol", 3)
    assert "knows no alarm" in found.problems[0][1]


@pytest.mark.sweep
def test_faults_of_every_kind_change_no_state(model, firmware):
    def run(seed):
        gremlin = Gremlin(seed)
        with Cable(firmware, down=gremlin, up=gremlin) as cable:
            return _follow(model, cable.url, restart_every=50, timeout=120).resets, gremlin.faults

    with ThreadPoolExecutor(8) as threads:
        resets, faults = zip(*threads.map(run, range(8)), strict=True)
    assert sum(faults) >= 100
    assert sum(resets) >= 1


def test_a_push_that_is_answered_again_gives_its_alarms_again_and_a_primer_is_taken_once(clock):
    model = with_alarm(two_classes(), 3, 3)
    # Each of these 4 windows is positive. With the primer's result before them, the second raises the alarm.
    samples = 2000 + np.arange(10)[:, np.newaxis] % 2
    blocks = [Block(4, primer=[Step(Action.RESULTS, Label.POSITIVE, 1)]), Block(10), Block(10)]
    firmware = build(model, "native").elf

    def lose_every_other(cable, data):
        return data if cable.requests % 2 else clock.lose()

    with Cable(firmware, up=lose_every_other) as cable, connect(model, port=cable.url) as device:
        readings = [pushed.alarm for pushed in device.feed.run(samples, blocks)]
    quiet, on = AlarmState.QUIET, AlarmState.ON
    assert readings == [AlarmReading(0, quiet), AlarmReading(1, on), AlarmReading(0, on)]
