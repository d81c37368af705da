"""The labels of a study's samples, read by its task's own rules, and the truth of each window."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..heads.labels import Name
from ..support.arrays import Floats, Ints, covered
from ..support.privacy import FEWEST_ROWS
from ..tables import Table, as_table, category_key
from ..tables.cells import quoted
from ..tasks.protocol import Task
from ..tasks.regression.codes import looks_like_code
from ..tasks.target import first_of_each
from .samples import Marks

_MOST_NUMBERS = 100  # of one part; more are amounts, and so many of them show how they are spread
_MOST_ROWS = 200_000  # of the table that a task is shown


@dataclass
class _Count:
    cell: object
    samples: float
    row: int  # where a user finds it


@dataclass
class LabelCounts:
    """How many samples have each label, by its `category_key`. A task reads this in place of all the samples."""

    counts: dict[str, _Count] = field(default_factory=dict)

    @classmethod
    def of(cls, marks: Marks, missing: Collection[str], manifest_row: int | None) -> "LabelCounts":
        table, lengths = marks.table, (marks.ends - marks.starts).astype(np.float64)
        if (
            table.kind(marks.column) == "number"
            and len(np.unique(table.row_hashes([marks.column]))) > _MOST_NUMBERS
        ):
            table, lengths = _thinned(table, table.numbers(marks.column, missing, is_target=True), lengths)
        codes, names = table.categories(marks.column, missing)
        samples = np.bincount(codes + 1, lengths, len(names) + 1)[1:]
        firsts = first_of_each(table, codes)
        found = zip(names, firsts.cells(marks.column), samples.tolist(), firsts.rows.tolist(), strict=True)
        return cls(
            {
                category_key(name): _Count(cell, count, manifest_row or row)
                for name, cell, count, row in found
                if count
            }
        )

    def add(self, other: "LabelCounts") -> None:
        for key, count in other.counts.items():
            self.counts.setdefault(key, replace(count, samples=0)).samples += count.samples

    def table(self, source: str, target: str) -> Table:
        """A row per sample, or for a long study a row per 10, 100 or more."""
        if not self.counts:
            raise InputError(
                f"{source}: no sample has a label in {quoted(target)}. Name the labels with --target."
            )
        samples = np.ceil([count.samples for count in self.counts.values()])
        scale = 10 ** max(0, math.ceil(math.log10(samples.sum() / _MOST_ROWS)))
        if scale > 1:
            source = f"{source} (counting one sample in {scale:,})"
        # No label may become rare by this.
        rows = np.maximum(np.ceil(samples / scale), samples.clip(max=FEWEST_ROWS)).astype(np.int64)
        cells = pd.Series([count.cell for count in self.counts.values()], dtype=object).infer_objects()
        first_rows = np.array([count.row for count in self.counts.values()])
        return replace(
            as_table(pd.DataFrame({target: cells.repeat(rows)})), source=source, rows=first_rows.repeat(rows)
        )


def _thinned(table: Table, values: Floats, lengths: Floats) -> tuple[Table, Floats]:
    """Rows at even steps from the least value to the most, which share the samples between them.

    A value that may stand for a gap keeps its own row and samples, however rare it is.
    """
    suspects = np.flatnonzero(looks_like_code(values))
    _, firsts, which = np.unique(values[suspects], return_index=True, return_inverse=True)
    others = np.setdiff1d(np.flatnonzero(~np.isnan(values)), suspects, assume_unique=True)
    ordered = others[np.argsort(values[others], kind="stable")]
    chosen = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), _MOST_NUMBERS)).astype(np.int64)]
    shares = np.full(len(chosen), lengths[others].sum()) / len(chosen)
    of_suspects = np.bincount(which, lengths[suspects])
    return table.take(np.append(chosen, suspects[firsts])), np.append(shares, of_suspects)


@dataclass(frozen=True)
class Labeller:
    """Truths are held as floats here, with NaN for none."""

    task: Task
    target: str
    truth_of: Mapping[str, float]  # by a label's key; empty if the target is an amount
    dtype: np.dtype[Any]  # of the task's own truths

    @classmethod
    def of(
        cls, task: Task, table: Table, target: str, sides: tuple[Sequence[Name], Sequence[Name]] | None
    ) -> "Labeller":
        """`sides` are the --positive and --negative of new data for a model."""
        labelled, truth = task.read_all(table, target, *sides) if sides else task.read(table, target)
        if not task.has_classes:
            return cls(task, target, {}, truth.dtype)
        codes, names = table.categories(target)
        known, firsts = np.unique(codes[labelled], return_index=True)
        truth_of = {
            category_key(names[code]): float(truth[first]) for code, first in zip(known, firsts, strict=True)
        }
        return cls(task, target, truth_of, truth.dtype)

    def per_sample(self, marks: Marks | None, rows: int) -> Floats:
        """Where annotations overlap and disagree, positive wins over negative, and otherwise none does."""
        per_sample = np.full(rows, np.nan)
        if marks is None:
            return per_sample
        truths = self._per_mark(marks)
        if not marks.are_annotations:
            return np.repeat(truths, marks.ends - marks.starts)
        claims = np.zeros(rows, dtype=np.int32)
        for truth in np.unique(truths[~np.isnan(truths)]):
            own = covered(marks.starts[truths == truth], marks.ends[truths == truth], rows)
            per_sample[own] = truth
            claims += own
        if not self.task.has_two_classes:
            per_sample[claims > 1] = np.nan
        return per_sample

    def _per_mark(self, marks: Marks) -> Floats:
        if self.task.has_classes:
            codes, names = marks.table.categories(marks.column)
            by_code = [self.truth_of.get(category_key(name), np.nan) for name in names]
            return np.array([*by_code, np.nan])[codes]
        labelled, truth = self.task.read(marks.table, marks.column)
        truths = np.full(len(labelled), np.nan)
        truths[labelled] = truth
        return truths

    def per_window(self, per_sample: Floats, recording_starts: Ints, firsts: Ints, window: int) -> Floats:
        """Of the windows that begin at the rows `firsts`."""
        starts, ends = stretches(per_sample, recording_starts)
        stops = firsts + window
        is_covered = ends[starts.searchsorted(firsts, "right") - 1] >= stops
        truths = np.where(is_covered, per_sample[firsts], np.nan)
        if self.task.has_two_classes:
            is_positive = per_sample[starts] == 1
            next_end = np.append(ends[is_positive], np.inf)[starts[is_positive].searchsorted(firsts)]
            truths[next_end <= stops] = 1
        elif not self.task.has_classes:
            mixed = np.flatnonzero(~is_covered)
            truths[mixed] = [per_sample[first : first + window].mean() for first in firsts[mixed]]
        return truths


def stretches(per_sample: Floats, breaks: Ints) -> tuple[Ints, Ints]:
    """The first row of each stretch of one truth, or of none, and the row after its last."""
    is_blank = np.isnan(per_sample)
    is_start = np.append(True, (per_sample[1:] != per_sample[:-1]) & ~(is_blank[1:] & is_blank[:-1]))
    is_start[breaks] = True
    starts = np.flatnonzero(is_start)
    return starts, np.append(starts[1:], len(per_sample))
