"""From recordings to a model with a front end. Its features, too, are chosen again inside each fold."""

from dataclasses import dataclass

from ..errors import InputError
from ..fitting.nested import Training, Wishes, choose_and_test
from ..fitting.search import Search
from ..fitting.settings import Setting, check_method
from ..model.model import Model
from ..recordings.study import Study
from ..support.options import check_whole
from ..tasks.protocol import Task
from .assembling import signal_model
from .shortlisting import shortlist
from .sizes import Size, sizes_tried

_MOST_FEATURES = 128


@dataclass(frozen=True)
class SignalTraining(Training):
    sizes: list[Size]
    unneeded_channels: list[str]


def task_of(study: Study) -> Task:
    if study.task is None:
        raise InputError("These recordings were read without labels. Read them with load_recordings.")
    return study.task


def train_on_signals(study: Study, method: str, top: int | None, wishes: Wishes) -> SignalTraining:
    check_method(method, task_of(study))
    wishes.check(task_of(study))
    check_whole("--top", top, 1)
    if top is not None and top > _MOST_FEATURES:
        raise InputError(f"--top is {top:,}, and a front end has at most {_MOST_FEATURES} features.")
    found = shortlist(study, wishes.name, top, wishes.admit, wishes.progress)
    search = Search(found.data, found.settings(method), found.trials)

    def build(setting: Setting) -> Model:
        fitted = search.fit(setting, wishes.min_recall)
        return signal_model(study, found.data, found.features, setting, fitted, wishes.name)

    training = choose_and_test(search, build, wishes, lambda model, metrics: found.cautions)
    front_end = training.model.front_end
    assert front_end is not None
    used = {front_end.channels[index].name for index in front_end.used}
    return SignalTraining(
        **vars(training),
        sizes=sizes_tried(search, found.costs),
        unneeded_channels=[channel.name for channel in study.channels if channel.name not in used],
    )
