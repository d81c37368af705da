"""The function behind `firmfit train`."""

from .data.dataset import Dataset
from .errors import InputError
from .fitting.admission import Admit
from .fitting.nested import Training, Wishes
from .fitting.settings import AUTO
from .fitting.training import train_on_table
from .model.model import Optimize
from .recordings.study import Study
from .support.progress import Progress, silent


def train(
    data: Dataset | Study,
    *,
    name: str | None = None,
    method: str = AUTO,
    top: int | None = None,
    cutoff: str | None = None,
    min_recall: float | None = None,
    optimize: Optimize | None = None,
    admit: Admit | None = None,
    progress: Progress = silent,
) -> Training:
    """Choose and fit a model to what `load_dataset` or `load_recordings` gave.

    Its metrics come from repeating the whole choice inside each of five folds. Without a `name`, it takes that
    of the model that it is to be like, or else "model".
    """
    wishes = Wishes(name or (data.like.name if data.like else "model"), min_recall, optimize, admit, progress)
    if isinstance(data, Dataset):
        return train_on_table(data, method, top, cutoff, wishes)
    if cutoff is not None:
        raise InputError("--cutoff belongs to --method owod on a table.")
    from .learning.training import train_on_signals  # numba is slow to import

    return train_on_signals(data, method, top, wishes)
