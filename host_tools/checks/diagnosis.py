"""Naming the input at fault when a device gets a record wrong."""

import numpy as np

from ...trainer.model.model import Model
from ...trainer.signals.words import describe_feature
from ...trainer.support.arrays import Ints
from ..heads import host_head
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
    at_fault = _explained_otherwise(device, record) or _moving_the_error(device, record)
    if front_end := device.model.front_end:
        return [f"the score of {describe_feature(front_end.features[at], front_end)}" for at in at_fault]
    return [device.model.inputs[index].name for index in at_fault]


def _explained_otherwise(device: Device, record: Ints) -> list[int]:
    records = record[np.newaxis]
    terms, statuses = device.model.terms(records), device.model.locate(records)[1]
    differing = []
    for index in range(len(record)):
        term, status = device.terms(records, index)
        if term[0] != terms[index][0] or status[0] != statuses[index][0]:
            differing.append(index)
    return differing


def _moving_the_error(device: Device, record: Ints) -> list[int]:
    """Set each input in turn to two other values, and see what becomes of the error."""
    model = device.model
    changed = np.tile(record, (len(record), 2, 1))
    for index, input in enumerate(model.inputs):
        changed[index, :, index] = _neutral(model, index), input.high
    records = np.vstack([record, *changed])
    all_errors = host_head(model).score_errors(device, records)
    own_error, errors_by_input = all_errors[0], all_errors[1:].reshape(len(record), -1)

    statuses = model.locate(record[np.newaxis])[1]
    moving = []
    for index, errors in enumerate(errors_by_input):
        if statuses[index][0]:  # with a usable value there, the record would leave the slow path too
            continue
        if model.integer.scorer.explained_bias is None:
            moves = own_error != 0 and (errors == 0).any()
        else:  # the terms add up, so each input's share of the error is its own, and need not vanish
            moves = (errors != own_error).any()
        if moves:
            moving.append(index)
    return moving
