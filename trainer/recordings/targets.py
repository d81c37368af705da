"""A study's task, from the labels that the survey counted."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..heads import AnyHead
from ..heads.labels import Name
from ..heads.threshold import ThresholdHead
from ..support.arrays import Floats
from ..support.options import split_lists
from ..tables import Table, category_key
from ..tables.cells import quoted
from ..tasks.multiclass.task import MulticlassTask
from ..tasks.registry import task_of_head, task_of_table
from ..tasks.request import TargetRequest
from .labels import LabelCounts, Labeller
from .signal_files import UNANNOTATED
from .survey import Survey
from .wfdb_records import RHYTHM_MARK


def training_labeller(
    source: str, survey: Survey, target: str, request: TargetRequest, like: AnyHead | None
) -> tuple[Labeller, list[str]]:
    """With notes, as is the next."""
    table, request = _labels(source, survey, target, request, like)
    task, notes = task_of_table(table, target, request, like), []
    # The table has neither blanks nor declared codes.
    if not task.has_classes and not task.read(table, target)[0].all():
        notes.append(f"Samples are left without a label where {task.why_unread}.")
    return Labeller.of(task, table, target, None), notes


def new_data_labeller(
    source: str, survey: Survey, target: str, request: TargetRequest, head: AnyHead
) -> tuple[Labeller, list[str]]:
    table, request = _labels(source, survey, target, request, head)
    task, notes = task_of_head(head).for_new_data(table, target)
    return Labeller.of(task, table, target, (request.positive, request.negative)), notes


def _labels(
    source: str, survey: Survey, target: str, request: TargetRequest, head: AnyHead | None
) -> tuple[Table, TargetRequest]:
    counts = dict(survey.labels.counts)
    if survey.has_annotations:
        request = replace(
            request, positive=_as_read(request.positive, counts), negative=_as_read(request.negative, counts)
        )
        annotated = counts.keys() - {UNANNOTATED}
        if not annotated and not _takes_unannotated(head):
            raise InputError(
                f"{source} has no annotation with a duration. One without marks a moment, and labels no samples. "
                "Give them durations, or put the labels in a column of a manifest."
            )
        if not _is_a_class(annotated, request, head):
            counts.pop(UNANNOTATED, None)
    return LabelCounts(counts).table(source, target), request


def _as_read(names: Sequence[Name], known: Collection[str]) -> list[Name]:
    """A user may write a rhythm as its file does, "(AFIB", or several with commas."""
    parts = split_lists(names, lambda name: category_key(name) in known)
    return [
        part if category_key(part) in known else str(part).strip().removeprefix(RHYTHM_MARK) for part in parts
    ]


def _takes_unannotated(head: AnyHead | None) -> bool:
    labels = (*head.labels.negatives, *head.labels.positives) if isinstance(head, ThresholdHead) else ()
    return UNANNOTATED in map(category_key, labels)


def _is_a_class(annotated: set[str], request: TargetRequest, head: AnyHead | None) -> bool:
    """The time between annotations is one if it is named, or if nothing else could be negative."""
    positive, negative = set(map(category_key, request.positive)), set(map(category_key, request.negative))
    if UNANNOTATED in positive | negative:
        return True
    if negative:
        return False
    if positive:
        return annotated <= positive
    return _takes_unannotated(head) if head else len(annotated) == 1


def for_windows(
    labeller: Labeller, truths: Floats, source: str, keeps_classes: bool
) -> tuple[Labeller, Floats, list[str]]:
    """The task of the windows rather than the samples: a class that covers no window cannot be learnt."""
    task, labelled = labeller.task, ~np.isnan(truths)
    truth = truths[labelled].astype(labeller.dtype)
    if not task.can_fit(truth):
        raise InputError(
            f"{source}: the labelled windows do not differ in {quoted(labeller.target)} ({task.summary(truth)}). "
            "A window takes a label that covers all of it, so try a shorter --window."
        )
    if not isinstance(task, MulticlassTask):
        return labeller, truths, []
    sizes = np.bincount(truth, minlength=len(task.classes.names))
    absent = ", ".join(
        quoted(str(name)) for name, size in zip(task.classes.names, sizes, strict=True) if not size
    )
    if absent and keeps_classes:
        raise InputError(
            f"{source}: no window lies wholly within {absent}. Add such recordings, or train without --like."
        )
    names = tuple(name for name, size in zip(task.classes.names, sizes, strict=True) if size)
    task = MulticlassTask(task.classes.model_copy(update={"names": names}), tuple(sizes[sizes > 0].tolist()))
    new_index = np.where(sizes > 0, (sizes > 0).cumsum() - 1, np.nan)
    truths = truths.copy()
    truths[labelled] = new_index[truth]
    truth_of = {key: float(new_index[int(index)]) for key, index in labeller.truth_of.items()}
    notes = [f"Classes left out because no window lies wholly within them: {absent}."] if absent else []
    return replace(labeller, task=task, truth_of=truth_of), truths, notes
