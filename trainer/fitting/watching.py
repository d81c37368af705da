"""Preparing a table's dataset for a model that has an alarm."""

from dataclasses import replace

import numpy as np

from ..alarms.rows import RowOrder
from ..alarms.wishes import AlarmWishes, truths_of
from ..data.dataset import Dataset
from ..data.folds import limit_rows
from ..errors import InputError
from ..inputs.input import Input
from ..inputs.reading import read_input
from ..recordings.units import FEWEST_UNITS
from ..support.arrays import Floats
from .alarming import Watched


def watch_rows(
    data: Dataset, wishes: AlarmWishes, interval: str | None
) -> tuple[Dataset, Watched, dict[str, str | float]]:
    """The dataset with folds that suit rows in time order, all those rows, and what the model remembers of them."""
    if data.all_rows is None:
        raise InputError("An alarm needs all rows in their order. Give train what load_dataset gave.")
    table, labelled, keys = data.all_rows.table, data.all_rows.labelled, data.all_rows.keys
    if interval is not None:
        keys = replace(keys, interval=interval)
    names = [column.name for column in data.columns]
    order = RowOrder.of(table, replace(keys, group=keys.group or data.group).with_subjects(table, names))
    alarm, course = wishes.alarm(order.rate, 1), order.course(labelled, data.truth, truths_of(wishes.labels))
    wishes.check_course(course)

    # Neighbours in time are near copies, so folds keep subjects or recordings whole, or else are blocks of time.
    if len(course.owners.names) >= FEWEST_UNITS:
        data = replace(data, subjects=order.restored(course.owner)[labelled])
    else:
        data = replace(data, subjects=None, group=None, ordered=True)

    values: dict[str, Floats] = {}

    def values_of(input: Input) -> Floats:
        if input.name not in values:
            values[input.name] = read_input(input, table)[order.rows]
        return values[input.name]

    sampled = order.restored(np.arange(len(table)))[labelled][limit_rows(data.strata, data.seed)]
    return data, Watched(wishes, alarm, course, values_of, sampled, course.owner), order.settings
