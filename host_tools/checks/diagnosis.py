"""Naming the input at fault when a device gets a record wrong."""

import numpy as np

from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ..link.device import Device


def _neutral(model: Model, index: int) -> int:
    """The value at which an input's weights have the least effect: its OWOD target, or else its lowest."""
    input, picture = model.inputs[index], model.scorer.picture(index)
    if picture is None or picture.target is None:
        return input.low
    return int(input.encode(np.clip([picture.target], *input.bounds))[0])


def inputs_at_fault(device: Device, record: Ints) -> list[str]:
    """Inputs whose term or status differs, else those on whose value the error in the score depends.

    The second test finds a fault in predict's own copy of a parameter, which explain does not use.
    """
    model, records = device.model, record[np.newaxis]
    positions, statuses = model.locate(records)
    terms = model.integer.scorer.explain(positions)
    differ = [
        [int(part[0]) for part in device.terms(records, index)] != [terms[index][0], statuses[index][0]]
        for index in range(len(record))
    ]
    if not any(differ):
        changed = np.repeat(records, 2 * len(record) + 1, axis=0)
        for index, input in enumerate(model.inputs):
            changed[2 * index : 2 * index + 2, index] = _neutral(model, index), input.high
        errors = device.predict(changed).score - model.reference(changed).score
        if model.integer.scorer.explained_bias is None:
            moved = (errors[:-1] == 0) & (errors[-1] != 0)
        else:  # the terms add up, so each input's share of the error is its own, and need not vanish
            moved = errors[:-1] != errors[-1]
        moved &= np.repeat([status[0] == 0 for status in statuses], 2)  # or it would leave the slow path too
        differ = list(moved.reshape(-1, 2).any(axis=1))
    return [input.name for input, differs in zip(model.inputs, differ, strict=True) if differs]
