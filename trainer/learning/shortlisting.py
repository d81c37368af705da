"""From a study to a table of the features that any fold has chosen, on which scorers can be searched as usual."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.folds import limit_rows
from ..fitting.admission import Admit
from ..fitting.settings import Setting, check_settings
from ..recordings.folds import folds
from ..recordings.study import Study, task_of
from ..recordings.units import FEWEST_UNITS
from ..support.arrays import Floats, Ints
from ..support.progress import Progress
from ..tables import category_key
from .candidates import Candidate, Candidates, as_dataset, compute
from .choosing import Chooser
from .costs import Costs
from .selection import MOST_FEATURES
from .sizes import settings_for
from .strides import pace_of, strides_for
from .trials import Splits, WindowTrials

# Of a large study, so many windows are cross-validated, and so many fit the last scorer.
_TESTED_ROWS, _FITTED_ROWS = 8_000, 50_000
_NOT_NEW_PEOPLE = {
    "recording": "Folds keep recordings apart, but not people. If one person has several, name them with --group.",
    "block": "Folds are blocks of time, so the figures hold for these people and sensors, and not for new ones. "
    "If there are several subjects, name their column with --group.",
}
_ONE_LABEL_EACH = (
    "There are two subjects, each with one label, so the model may have learnt only to tell them apart. "
    "Testing that takes more subjects."
)


@dataclass(frozen=True)
class Shortlisted:
    data: Dataset  # with the whole study's shortlist
    columns: Sequence[Candidate]  # of that data
    costs: Costs  # of those, at the stride of its shortlist
    trials: WindowTrials
    tested_rows: Ints  # those of the trials, among the study's labelled windows
    is_fixed: bool  # the user has given that size
    limits: Floats  # on those costs
    cautions: list[str]

    def settings(self, method: str) -> list[Setting]:
        settings = settings_for(self.data, method, self.is_fixed, self.costs, self.limits)
        check_settings(settings, self.data.columns)
        return settings


def shortlist(
    study: Study,
    progress: Progress,
    name: str = "model",
    top: int | None = None,
    stride: int | None = None,
    admit: Admit | None = None,
) -> Shortlisted:
    task, strides = task_of(study), strides_for(study, stride)
    strata = task.strata(study.truth)
    rows = limit_rows(strata, study.seed, _FITTED_ROWS)
    tested = limit_rows(strata[rows], study.seed, _TESTED_ROWS)
    splits, cautions = Splits(folds(study), task, study.truth, rows[tested]), []
    if _label_is_the_subject(study, strata):
        splits.kept, cautions = [], [_ONE_LABEL_EACH]
    elif splits.kept and study.unit_kind in _NOT_NEW_PEOPLE:
        cautions = [_why_not_new_people(study)]

    with threadpool_limits(1):
        chooser = Chooser(study, top or MOST_FEATURES, strides, progress)
        whole = chooser.of_all(name, admit)
        choices = {frozenset[int](): chooser.taken(whole)} | chooser.of_folds(splits, whole)
    # Where nothing varies outside a fold, any feature will do no better than chance.
    anything = list(chooser.bank(whole.stride).columns[:1])
    choices |= {out: anything for out in splits.every_left_out if len(out) == 1 and out not in choices}

    candidates = _of_rows(
        study, chooser, {each for chosen in choices.values() for each in chosen}, rows, progress
    )
    shortlists = {out: list(map(candidates.columns.index, chosen)) for out, chosen in choices.items()}
    features = [candidate.feature for candidate in candidates.columns]
    data = replace(as_dataset(study, candidates, range(len(features))), shortlist=shortlists[frozenset()])
    return Shortlisted(
        data=data,
        columns=candidates.columns,
        costs=Costs(features, pace_of(study, whole.stride), data.outputs, whole.optimize),
        trials=WindowTrials(data.take(tested), rows[tested], splits, shortlists, progress),
        tested_rows=rows[tested],
        is_fixed=top is not None,
        limits=whole.limits,
        cautions=cautions,
    )


def _why_not_new_people(study: Study) -> str:
    subjects = [study.recordings[index].subject for index in np.unique(study.recording[study.labelled])]
    named = {category_key(subject) for subject in subjects if subject is not None}
    if not named:
        return _NOT_NEW_PEOPLE[study.unit_kind]
    count = "one subject" if len(named) == 1 else f"{len(named)} subjects"
    parts = "whole recordings" if study.unit_kind == "recording" else "blocks of time"
    return (
        f"The labelled windows are of only {count}, and keeping people apart takes {FEWEST_UNITS}. "
        f"So the folds are {parts}, and the figures may not hold for a new subject."
    )


def _label_is_the_subject(study: Study, strata: Ints) -> bool:
    """Where too few subjects share the folds, any test would then reward knowing who is who."""
    if study.unit_kind == "subject":
        return False
    subjects = np.array([str(each.subject) for each in study.recordings])[study.recording[study.labelled]]
    known = np.unique(subjects)
    return len(known) > 1 and all(np.ptp(strata[subjects == subject]) == 0 for subject in known)


def _of_rows(
    study: Study, chooser: Chooser, needed: set[Candidate], rows: Ints, progress: Progress
) -> Candidates:
    """In the order of the banks. The recordings are read again, unless one bank has them all, for just those rows."""
    banks = [chooser.bank(stride) for stride in sorted({candidate.stride for candidate in needed})]
    columns = [candidate for bank in banks for candidate in bank.columns if candidate in needed]
    if len(banks) == 1 and np.array_equal(banks[0].rows, rows):
        is_needed = [candidate in needed for candidate in banks[0].columns]
        return replace(banks[0], columns=columns, values=banks[0].values[:, is_needed])
    return compute(study, columns, rows, progress)
