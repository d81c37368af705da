"""Which column of the samples is the time, and which may be channels."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ..data.counters import why_no_measurement
from ..data.schema import ColumnSchema
from ..data.subjects import is_id, words_of
from ..errors import InputError
from ..support.arrays import Floats
from ..support.options import split_lists
from ..tables import Table
from ..tables.cells import quoted
from .channels import triples_of
from .clock import named_unit
from .samples import Samples

_TIME = re.compile(r"(date)?time|time ?stamps?")
_TIME_WORD = re.compile(r".*time(stamp)?s?|time.*|t|ts|stamp|elapsed|epoch|unix|utc|clock|zeit|temps|tiempo")
_HEAD = 20_000  # rows that show how a column behaves
_FEWEST_RISES = 10  # that show a counter
_RESETS = 0.02  # of a counter's rises: how often it may wrap around
_SLIPS = 0.1  # of a time's moves: how many may go the wrong way before it is taken for a measurement
_ROUNDING = 0.25  # of a magnitude's standard deviation: how far a column that holds it may be off


def find_channels(table: Table, names: Sequence[str]) -> list[str]:
    """A name that is no column's is a list with commas."""
    found = []
    for name in split_lists(map(str, names), table.has):
        try:
            found.append(table.find(name))
        except InputError as error:
            shared = ",".join(present_columns(table, names))
            example = f", as in --channels {quoted(shared)}" if shared else ""
            raise InputError(
                f"The channel {quoted(name)} is missing. {error} Every recording needs every channel. "
                f"In training, --channels names those that all have{example}."
            ) from error
    return list(dict.fromkeys(found))


def present_columns(table: Table, names: Collection[str]) -> list[str]:
    return [table.find(name) for name in split_lists(map(str, names), table.has) if table.has(name)]


def _rises_and_falls(samples: Samples, values: Floats) -> tuple[int, int]:
    """Within recordings, among their first rows."""
    present = np.flatnonzero(np.isfinite(values))
    recording = samples.starts.searchsorted(present, "right")
    steps = np.diff(values[present])[np.diff(recording) == 0]
    return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))


def find_time(samples: Samples, taken: Collection[str]) -> str | None:
    """Of the columns that look like a time, the one that moves most often."""
    head, moves = samples.table.section(0, _HEAD), {}
    taken = present_columns(head, taken)
    for name in head.names:
        if name in taken or (kind := head.kind(name)) == "text":
            continue
        words = words_of(name)
        is_unit = len(words) == 1 and named_unit(name) is not None
        if kind == "date" or is_unit or any(map(_TIME_WORD.fullmatch, words)):
            rises, falls = _rises_and_falls(samples, head.seconds(name))
            without_unit = " ".join(word for word in words if not named_unit(word))
            is_certain = kind == "date" or _TIME.fullmatch(without_unit)
            if rises + falls > 1 and (is_certain or falls <= _SLIPS * rises):
                moves[name] = rises + falls
    return max(moves, key=moves.__getitem__, default=None)


def candidate_channels(
    samples: Samples, taken: Collection[str], rules: Mapping[str, ColumnSchema]
) -> tuple[list[str], dict[str, str]]:
    """The columns that may be channels, and the reasons for the rest."""
    head, left_out = samples.table.section(0, _HEAD), dict(samples.left_out)
    taken = present_columns(head, taken)
    names = [name for name in head.names if name not in taken]
    for name in names:
        entry = rules.get(name, ColumnSchema())
        if entry.kind in ("ignore", "category"):
            left_out[name] = "the schema"
        elif (
            samples.rate is None
            and not entry.is_numeric
            and (reason := _why_no_channel(samples, head, name, entry))
        ):
            left_out[name] = reason
    if samples.rate is None:
        left_out |= _magnitudes(head, [name for name in names if name not in left_out], rules)
    return [name for name in names if name not in left_out], left_out


def _magnitudes(head: Table, names: Sequence[str], rules: Mapping[str, ColumnSchema]) -> dict[str, str]:
    """Columns that an app worked out from three axes. No sensor gives them, so firmware would need a square root."""

    def values(name: str) -> Floats:
        return head.numbers(name, rules.get(name, ColumnSchema()).missing_cells)

    triples = triples_of(names)
    others = [
        name
        for name in names
        if not any(name in axes for axes in triples) and not rules.get(name, ColumnSchema()).is_numeric
    ]
    found = {}
    for axes in triples if others else ():
        magnitude = np.hypot.reduce([values(axis) for axis in axes])
        for name in others:
            if _is_close(values(name), magnitude):
                found[name] = f"the magnitude of {quoted(axes[0])} and its other axes, which no sensor gives"
    return found


def _is_close(values: Floats, expected: Floats) -> bool:
    both = np.isfinite(values) & np.isfinite(expected)
    if not both.any():
        return False
    with np.errstate(over="ignore", invalid="ignore"):  # absurd values get their own message later
        return bool(np.abs(values - expected)[both].mean() < _ROUNDING * expected[both].std())


def _why_no_channel(samples: Samples, head: Table, name: str, rules: ColumnSchema) -> str | None:
    if (kind := head.kind(name)) != "number":
        return "dates" if kind == "date" else "text"
    if is_id(head, name):
        return "an ID"
    values = head.numbers(name, rules.missing_cells)
    rises, falls = _rises_and_falls(samples, values)
    if rises >= _FEWEST_RISES and falls <= _RESETS * rises:
        return "a counter or a time, as it keeps rising"
    return why_no_measurement(name, values) if not falls else None
