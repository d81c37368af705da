"""The alarm's states, on cases worked by hand and against its rule followed step by step."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from firmfit.trainer.signals.alarm import Alarm, AlarmState

LETTERS = {
    AlarmState.NO_SIGNAL: "?",
    AlarmState.QUIET: ".",
    AlarmState.HELD: "h",
    AlarmState.ON: "o",
    AlarmState.RAISED: "R",
}


def follow(results, needed, last, refractory=0):
    """`results` has + for a positive, - for a negative and ? for none. A space is a restart."""
    runs = results.split()
    marks = np.array(list("".join(runs)), dtype=str)
    restarts = np.array([at == 0 for run in runs for at in range(len(run))], dtype=bool)
    alarm = Alarm(needed=needed, last=last, refractory=refractory, labels=[2])
    letters = [LETTERS[state] for state in alarm.states(marks == "+", marks == "?", restarts)]
    return "".join(" " + letter if new else letter for letter, new in zip(letters, restarts, strict=True))[1:]


@pytest.mark.parametrize(
    ("rule", "results", "states"),
    [
        ((1, 1), "-++-+", ".Ro.R"),
        ((2, 3), "+--+-+++---+", ".....Rooo..."),
        ((3, 3), "++-+++-", ".....R."),
        # The second stretch lies within the refractory time, and the third outlasts it.
        ((1, 1, 6), "+-+-++++-+", "R.h.hhRo.h"),
        ((1, 1, 2), "+-+-+", "R.R.R"),
        ((1, 1, 3), "+-+-+", "R.h.R"),
        # It is not raised again while the condition holds, however long that is.
        ((1, 1, 2), "++++++", "Rooooo"),
        # A restart forgets the last results, that the alarm is on, and the refractory time.
        ((2, 2), "-+ +- ++ ++", ".. .. .R .R"),
        ((1, 1, 9), "+- -+-+", "R. .R.h"),
        # There is no signal from the start until the first answer, and while the alarm could not be raised.
        ((1, 1), "-?-", ".?."),
        ((1, 3), "??-????-", "??...??."),
        ((2, 3), "--?-??---", "....???.."),
        ((4, 5), "-+?+?+?+?", "....?????"),
        # A missing result is not positive, and does not end an alarm at once.
        ((2, 3), "++?+???++", ".Roo????R"),
        ((1, 1), "", ""),
    ],
)
def test_states(rule, results, states):
    assert follow(results, *rule) == states


def step_by_step(results, needed, last, refractory):
    """The rule as its words have it."""
    states = []
    for mark in results:
        if mark == " " or not states:
            history, has_lapsed, since, is_on = "", True, refractory, False
        history += mark.strip() or "-"
        since += 1
        if history[-last:].count("+") < needed:
            has_lapsed, is_on = True, False
            is_blind = history[-last:].count("?") > last - needed or set(history) == {"?"}
            states.append(AlarmState.NO_SIGNAL if is_blind else AlarmState.QUIET)
        elif has_lapsed and since >= refractory:
            has_lapsed, since, is_on = False, 0, True
            states.append(AlarmState.RAISED)
        else:
            states.append(AlarmState.ON if is_on else AlarmState.HELD)
    return states


@given(st.text("+++--? ", max_size=60), st.integers(1, 4), st.integers(0, 3), st.integers(0, 9))
def test_the_states_are_those_of_the_rule_followed_step_by_step(results, needed, spare, refractory):
    marks = np.array(list(results), dtype=str)
    alarm = Alarm(needed=needed, last=needed + spare, refractory=refractory, labels=[2])
    states = alarm.states(marks == "+", marks == "?", marks == " ")
    assert states.tolist() == step_by_step(results, needed, needed + spare, refractory)
