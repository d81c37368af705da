"""What EDF and WFDB files share: signals with rates and units of their own, and annotations."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from textwrap import shorten
from typing import Protocol

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.arrays import Floats, Ints, covered
from ..tables import Table, as_table
from ..tables.cells import fold, quoted
from .rates import SAME_RATE
from .roles import find_channels, present_columns
from .samples import Jumps, Marks, Recording, Samples, Wanted, column_marks

UNANNOTATED = "unannotated"  # the label of the time between annotations
# What --target may call the annotations.
ANNOTATION_NAMES = frozenset({
    "annotations", "annotation", "edf annotations", "labels", "label", "events", "event", "stages", "stage",
    "rhythms", "rhythm", "notes", "note", "aux_note",
})  # fmt: skip
_DECIMALS = 6  # of a sample: what lies beyond is a double's rounding


@dataclass(frozen=True)
class Signal:
    name: str
    rate: float
    unit: str


@dataclass(frozen=True)
class Annotations:
    """In seconds from the file's first sample."""

    onsets: Floats
    ends: Floats
    texts: Sequence[str]
    leave_gaps: bool  # the time between them may be a class of its own


class SignalFile(Protocol):
    source: str
    signals: Sequence[Signal]

    def values(self, indices: Sequence[int]) -> list[Floats]:
        """Of these signals, in physical units, with NaN for an invalid sample."""

    def jumps(self, rate: float) -> Jumps: ...

    def annotations(self, target: str) -> Annotations | None:
        """None if `target` is no name for them."""


@contextmanager
def reading(source: str, form: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library fails in many ways of its own on a damaged file
        cause = shorten(str(error), 200) or "it ends early"
        raise InputError(
            f"{source} cannot be read as {form} ({cause}). If it is cut short or incomplete, copy it again."
        ) from error


def samples_of(file: SignalFile, wanted: Wanted) -> Samples:
    if not file.signals:
        raise InputError(
            f"{file.source} holds no signals. Name the recording that its annotations belong to."
        )
    names = _distinct_names([signal.name for signal in file.signals])
    signals = dict(zip(names, file.signals, strict=True))
    header = _table(file.source, {name: np.zeros(1) for name in names})
    target = header.find(wanted.target) if wanted.target and header.has(wanted.target) else None
    chosen, left_out = _choose(signals, header, wanted, target)
    rate = signals[chosen[0]].rate
    values = file.values([names.index(name) for name in chosen])
    if not len(values[0]):
        raise InputError(f"{file.source} holds no samples. Leave it out.")
    table, jumps = _table(file.source, dict(zip(chosen, values, strict=True))), file.jumps(rate)

    marks = None
    if target is not None:
        [labels] = file.values([names.index(target)])
        marks = _signal_marks(_table(file.source, {target: labels}), target, len(table))
    elif wanted.target is not None:
        if (annotations := file.annotations(wanted.target)) is None:
            raise InputError(
                f"{file.source} has nothing called {quoted(wanted.target)}. For --target, give a column of the "
                'manifest, a signal, or "annotations". To seek one annotation, also name it with --positive.'
            )
        marks = _annotation_marks(file.source, wanted.target, annotations, rate, jumps, len(table))
    units = {name: signals[name].unit for name in chosen}
    recording = Recording(file.source, None, len(table))
    return Samples(
        table, [recording], marks, header=header, rate=rate, jumps=jumps, units=units, left_out=left_out
    )


def _table(source: str, columns: dict[str, Floats] | dict[str, list[str]]) -> Table:
    return replace(as_table(pd.DataFrame(columns, copy=False)), source=source)


def _distinct_names(labels: Sequence[str]) -> list[str]:
    """Two signals may have one label. The second "ECG" is then "ECG 2"."""
    names: list[str] = []
    for label in labels:
        stem = name = label.strip() or "signal"
        count = 1
        while name in names:
            count += 1
            name = f"{stem} {count}"
        names.append(name)
    return names


def _choose(
    signals: dict[str, Signal], header: Table, wanted: Wanted, target: str | None
) -> tuple[list[str], dict[str, str]]:
    """Signals of one rate, and why the others are left out. Nothing is resampled."""
    if wanted.channels:
        chosen = find_channels(header, wanted.channels)
        if other := next((name for name in chosen if signals[name].rate != signals[chosen[0]].rate), None):
            raise InputError(
                f"{header.source}: {quoted(chosen[0])} is at {signals[chosen[0]].rate:g} Hz and {quoted(other)} at "
                f"{signals[other].rate:g} Hz. Nothing is resampled, so name channels of one rate with --channels."
            )
        return chosen, {}
    dropped = present_columns(header, wanted.dropped)
    rates = {name: signal.rate for name, signal in signals.items() if name != target and name not in dropped}
    if not rates:
        raise InputError(f"{header.source} has no signal beside the target and those that are dropped.")
    counts = Counter(rates.values())
    asked = [rate for rate in counts if wanted.rate and math.isclose(rate, wanted.rate, rel_tol=SAME_RATE)]
    rate = max(asked or counts, key=lambda rate: (counts[rate], rate))
    left_out = {name: f"at {own:g} Hz, not {rate:g}" for name, own in rates.items() if own != rate}
    return [name for name in rates if name not in left_out], left_out


def _signal_marks(labels: Table, target: str, rows: int) -> Marks:
    """A signal of labels may have another rate than the channels. Each label holds until the next."""
    marks = column_marks(labels, target)
    starts = -(-marks.starts * rows // len(labels))  # rounded up
    return replace(marks, starts=starts, ends=np.append(starts[1:], rows))


def _annotation_marks(
    source: str, target: str, annotations: Annotations, rate: float, jumps: Jumps, rows: int
) -> Marks | None:
    every_row = np.arange(rows)
    places = every_row + jumps.lost_before(every_row)

    def first_row_from(seconds: Floats) -> Ints:
        return places.searchsorted(np.round(seconds * rate, _DECIMALS))

    starts, ends = first_row_from(annotations.onsets), first_row_from(annotations.ends)
    texts = list(annotations.texts)
    if annotations.leave_gaps:
        is_bare = ~covered(starts, ends, rows)
        edges = np.flatnonzero(np.diff(is_bare, prepend=False, append=False))
        starts, ends = np.append(starts, edges[::2]), np.append(ends, edges[1::2])
        texts += [UNANNOTATED] * (len(edges) // 2)
    if not texts:
        return None
    return Marks(starts, ends, _table(source, {target: texts}), target, are_annotations=True)


def names_annotations(target: str) -> bool:
    return fold(target) in ANNOTATION_NAMES
