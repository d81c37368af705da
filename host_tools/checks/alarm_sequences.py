"""Comparing a device's alarm with the Python reference, on results that are sent to it directly."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from ...codegen.stages.alarm.sequences import Sequences
from ...trainer.heads.results import Results
from ...trainer.signals.alarm import AlarmState, States
from ...trainer.support.arrays import Bools, Ints
from ..link.alarm_steps import RESTART, TAKE, Action, Outcome, Step, result_steps
from ..link.device import Device
from .verdict import AlarmCounts, state_text

# With every bit set beforehand, any member that init forgets shows.
_DIRTY_RESTART = Step(Action.RESTART, label=0xFF, amount=1)


def compare_made_sequences(device: Device, counts: AlarmCounts) -> None:
    model, alarm = device.model, device.model.alarm
    assert alarm
    sequences = Sequences(model, alarm)
    counts.refractory_is_cut_short = not sequences.waits_it_out
    for sequence in sequences.for_verify():
        wanted = sequences.states(sequence.labels, sequence.skipped)
        name = f'the made-up results for "{sequence.name}"'
        steps = [_DIRTY_RESTART, *result_steps(sequence.labels, wanted, sequence.skipped)]
        takes = [TAKE, TAKE] if model.front_end else []
        outcomes = device.alarm.take([*steps, *takes])
        _judge(steps, outcomes, wanted, partial(_place_among, name), counts)
        if takes:
            _judge_takes(outcomes[len(steps) :], wanted, name, counts)
        counts.made += len(wanted)


def _place_among(name: str, index: int) -> str:
    return f"number {index + 1:,} of {name}"


def compare_rows(device: Device, results: Results, restarts: Bools, rows: Ints, counts: AlarmCounts) -> None:
    """`results` are the reference's for the user's `rows`, in the alarm's order."""
    wanted, steps = device.model.alarm_states(results, restarts), []
    for first, end in pairwise([*np.flatnonzero(restarts), len(restarts)]):
        steps += [RESTART, *result_steps(results.label[first:end], wanted[first:end])]
    _judge(steps, device.alarm.take(steps), wanted, lambda index: f"row {rows[index]}", counts)
    counts.of_data += len(wanted)
    counts.raised_in_data += int(np.count_nonzero(wanted == AlarmState.RAISED))


def _judge(
    steps: list[Step],
    outcomes: list[Outcome],
    wanted: States,
    place: Callable[[int], str],
    counts: AlarmCounts,
) -> None:
    """A step that differs counts once. Only the first is an example, since the later ones follow from it."""
    first, has_failed = 0, False
    for step, outcome in zip(steps, outcomes, strict=False):
        if step.action != Action.RESULTS:
            continue
        state = int(wanted[first])
        if (outcome.state, outcome.value) != (state, step.amount):
            counts.mismatches += 1
            if not has_failed and outcome.state != state:
                counts.add_example(place(first), state_text(outcome.state), state_text(state))
            elif not has_failed:
                counts.add_example(
                    place(first + outcome.value), state_text(outcome.other_state), state_text(state)
                )
            has_failed = True
        first += step.amount


def _judge_takes(outcomes: list[Outcome], wanted: States, name: str, counts: AlarmCounts) -> None:
    """Asked twice, it must give all of its alarms and then none."""
    first, again = (outcome.value for outcome in outcomes)
    raised = int(np.count_nonzero(wanted == AlarmState.RAISED))
    if (first, again) != (raised, 0):
        counts.mismatches += 1
        counts.add_example(
            f"after {name}", f"alarm_take gives {first} and then {again}", f"{raised} and then 0"
        )
