"""The time and the stack that a table model's alarm takes for one result. A signal model's are within push's."""

import numpy as np

from ...codegen.stages.alarm.sequences import Sequences
from ...codegen.stages.alarm.stage import alarm_of
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ..link.alarm_steps import RESTART, Action, Step, result_steps
from ..link.device import Device
from ..worst_case import WorstCase


def alarm_bound(model: Model, code: WorstCase) -> int:
    """For any label, in any state. It is 0 without an alarm."""
    alarm = alarm_of(model)
    if alarm is None:
        return 0
    # The place in a ring decides an address, so each place has a search of its own.
    return max(code.bound_on_state(alarm.follower, known) for known in alarm.ring_places)


def usual_ticks(device: Device, labels: Ints) -> Ints:
    """For each of these results in turn, the counter's advance less that over an empty function."""
    return _measured(device, [RESTART, *(Step(Action.COUNT, label) for label in labels.tolist())])


def hard_ticks(device: Device) -> Ints:
    """Likewise for made-up results, at each change of the label or the state."""
    return _measured(device, _at_each_change(device.model, Action.COUNT))


def deepest_stack(device: Device, depth: int) -> int:
    """Up to `depth`, or -1 if the firmware cannot tell."""
    return int(_measured(device, _at_each_change(device.model, Action.STACK, depth)).max())


def _at_each_change(model: Model, measure: Action, depth: int = 0) -> list[Step]:
    assert model.alarm
    sequences, steps = Sequences(model, model.alarm), [RESTART]
    made = sequences.for_self_test()
    for step in result_steps(made.labels, sequences.states(made.labels, made.skipped), made.skipped):
        if step.action != Action.RESULTS:
            steps.append(step)
            continue
        steps.append(Step(measure, step.label, depth))
        if step.amount > 1:
            steps.append(step._replace(amount=step.amount - 1))
    return steps


def _measured(device: Device, steps: list[Step]) -> Ints:
    outcomes = zip(steps, device.alarm.take(steps), strict=True)
    return np.array([found.value for step, found in outcomes if step.action in (Action.COUNT, Action.STACK)])
