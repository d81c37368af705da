"""The function behind `firmfit train`."""

from collections.abc import Sequence
from typing import cast

from .alarms.wishes import AlarmWishes, Rule
from .data.dataset import Dataset
from .errors import InputError
from .fitting.admission import Admit
from .fitting.nested import Training, Wishes
from .fitting.settings import AUTO
from .fitting.training import train_on_table
from .heads.labels import Name
from .model.model import Optimize
from .recordings.study import Study, task_of
from .support.notices import notify
from .support.progress import Progress, silent


def train(
    data: Dataset | Study,
    *,
    name: str | None = None,
    method: str = AUTO,
    top: int | None = None,
    stride: int | None = None,
    cutoff: str | None = None,
    min_recall: float | None = None,
    alarm: str | Rule | None = None,
    alarm_on: Sequence[Name] | Name | None = None,
    refractory: str | int | None = None,
    max_false_alarms: float | None = None,
    interval: str | None = None,
    optimize: Optimize | None = None,
    admit: Admit | None = None,
    progress: Progress = silent,
) -> Training:
    """Choose and fit a model to what `load_dataset` or `load_recordings` gave.

    Its metrics come from repeating the whole choice inside each of five folds. Without a `name`, it takes that
    of the model that it is to be like, or else "model". It keeps that model's alarm too, unless told otherwise.
    """
    like = data.like
    if like and like.alarm and alarm is None and min_recall is None and max_false_alarms is None:
        max_false_alarms = cast(float | None, like.origin.settings.get("max_false_alarms"))
    if like and like.origin.limits and admit is None:
        notify(
            "The old model met a budget, and the new one may cost far more. "
            "To keep it, give admit=host_tools.Budget.of(old_model).admit."
        )
    alarm_wishes = AlarmWishes.of(
        data.task if isinstance(data, Dataset) else task_of(data),
        like.alarm if like else None,
        alarm=alarm,
        alarm_on=alarm_on,
        refractory=refractory,
        max_false_alarms=max_false_alarms,
    )
    name = name or (like.name if like else "model")
    wishes = Wishes(name, min_recall, optimize, admit, progress, alarm_wishes, interval)
    if isinstance(data, Dataset):
        if stride is not None:
            raise InputError("--stride is for raw samples, which need --window.")
        return train_on_table(data, method, top, cutoff, wishes)
    if cutoff is not None:
        raise InputError("--cutoff belongs to --method owod on a table.")
    from .learning.training import train_on_signals  # numba is slow to import

    return train_on_signals(data, method, top, stride, wishes)
