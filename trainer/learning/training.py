"""From recordings to a model with a front end. Its features, too, are chosen again inside each fold."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..alarms.course import Course
from ..alarms.windows import remembered_interval, window_course
from ..alarms.wishes import truths_of
from ..errors import InputError
from ..fitting.alarming import Watched
from ..fitting.nested import Training, Wishes, choose_and_test
from ..fitting.search import Search
from ..fitting.settings import Setting, check_method
from ..model.float_model import FloatModel
from ..model.model import Model
from ..recordings.study import Study, task_of
from ..signals.alarm import Alarm
from ..support.options import check_whole
from .assembling import signal_model
from .candidates import compute_windows
from .shortlisting import shortlist
from .sizes import Size, chosen_size, sizes_tried

_MOST_FEATURES = 128


@dataclass(frozen=True)
class SignalTraining(Training):
    sizes: list[Size]
    chosen_size: Size | None  # of the model itself. None when there are too few rows to cross-validate.
    unneeded_channels: list[str]


def train_on_signals(
    study: Study, method: str, top: int | None, stride: int | None, wishes: Wishes
) -> SignalTraining:
    check_method(method, task_of(study))
    wishes.check(task_of(study))
    check_whole("--top", top, 1)
    if top is not None and top > _MOST_FEATURES:
        raise InputError(f"--top is {top:,}, and a front end has at most {_MOST_FEATURES} features.")
    if wishes.alarm and wishes.interval is None and study.like:
        wishes = replace(wishes, interval=remembered_interval(study.like, study))
    if stride is None and study.like:  # one that a budget chose is chosen afresh
        stride = cast(int | None, study.like.origin.settings.get("stride"))
    alarm, course = _alarm_and_course(study, wishes)  # first, so that a mistake is refused before the work
    found = shortlist(study, wishes.progress, wishes.name, top, stride, wishes.admit)
    search = Search(found.data, found.settings(method), found.trials)

    asked: dict[str, int | str] = {}
    if stride is not None:
        asked["stride"] = int(stride)
    if wishes.interval is not None:
        asked["interval"] = wishes.interval

    def make(setting: Setting, fitted: FloatModel) -> Model:
        return signal_model(study, found.data, found.columns, setting, fitted, wishes.name, asked)

    watched = None
    if wishes.alarm and alarm and course:
        every = compute_windows(study, found.columns, np.arange(len(study)), wishes.progress)
        sampled = np.flatnonzero(study.labelled)[found.tested_rows]
        watched = Watched(
            wishes.alarm,
            alarm,
            course,
            lambda input: every.column(int(input.name)),
            sampled,
            study.units,
            chooses_size=wishes.alarm.max_false_alarms is not None and task_of(study).has_two_classes,
        )
    training = choose_and_test(search, make, wishes, lambda model, metrics: found.cautions, watched)
    front_end = training.model.front_end
    assert front_end is not None
    used = {front_end.channels[index].name for index in front_end.used}
    return SignalTraining(
        **vars(training),
        sizes=sizes_tried(search, found.costs),
        chosen_size=chosen_size(search, found.costs, training.setting, len(training.model.inputs)),
        unneeded_channels=[channel.name for channel in study.channels if channel.name not in used],
    )


def _alarm_and_course(study: Study, wishes: Wishes) -> tuple[Alarm | None, Course | None]:
    if wishes.alarm is None:
        return None, None
    alarm = wishes.alarm.alarm(study.rate, study.hop)
    course = window_course(study, truths_of(alarm.labels), wishes.interval, wishes.progress)
    wishes.alarm.check_course(course)
    return alarm, course
