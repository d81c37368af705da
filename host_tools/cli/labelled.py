"""Reading what `train` and `compare` learn from: a table of records, or recordings of raw samples."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...trainer.errors import InputError
from ...trainer.support.notices import notify
from ...trainer.support.progress import Progress
from .option_groups import DatasetGroup, SignalGroup, TableGroup

if TYPE_CHECKING:
    from ...trainer.data.dataset import Dataset
    from ...trainer.recordings.study import Study
    from ...trainer.tables import Table

_GIVE_WINDOW = "give --window, as in --window 2s."
# Of the options for raw samples, those that also time a table's rows.
_FOR_ALARMS = "rate", "time", "recording"
_FOR_TABLES = {
    "ordered": "Windows are always kept together by subject, recording or block of time.",
    "fill": "A missing sample restarts the windows.",
    "balance": "The decision already weighs the classes equally.",
}


def load_labelled(
    data: Path,
    table_options: TableGroup,
    dataset_options: DatasetGroup,
    signal_options: SignalGroup,
    features: list[str] | None,
    like: Path | None,
    output: Path | None,
    progress: Progress,
    has_alarm: bool = False,
) -> "Dataset | Study":
    from ... import trainer

    old = trainer.Model.load(like) if like else None
    if signal_options.window is None and not (old and old.front_end):
        given = {name: value for name, value in vars(signal_options).items() if value is not None}
        taken = _FOR_ALARMS if has_alarm or (old and old.alarm) else ()
        if unused := [name for name in given if name not in taken]:
            raise InputError(f"--{unused[0]} is for raw samples. Give --window too, as in --window 2s.")
        return _load_records(table_options.read(data), dataset_options, like, features=features, **given)

    if features:
        raise InputError("With --window, firmfit learns the features. Name what it may use with --channels.")
    options: dict[str, Any] = vars(dataset_options) | vars(signal_options)
    for name, instead in _FOR_TABLES.items():
        if options.pop(name) != getattr(DatasetGroup, name):
            raise InputError(f"--{name} is for tables of records, not for raw samples. {instead}")
    return trainer.load_recordings(
        table_options.for_recordings(data, output), **options, like=like, progress=progress
    )


def _load_records(table: "Table", options: DatasetGroup, like: Path | None, **more: Any) -> "Dataset":
    """Raw samples also train as a table, and badly, so whoever forgot --window is told before the work."""
    from ...trainer.recordings.recognising import is_manifest, looks_like_samples

    if is_manifest(table):
        notify(
            f"{table.source} lists files, which are not read: only its own columns are inputs. "
            f"To learn from the raw samples in them, {_GIVE_WINDOW}"
        )
    dataset = options.load(table, like=like, **more)
    if not options.ordered and not like and looks_like_samples(dataset):
        notify(
            f"The rows of {table.source} look like raw samples, and the model will see only one at a time. "
            f"To learn from stretches of the signal, {_GIVE_WINDOW}"
        )
    return dataset
