"""What each column is for, as the user's options, a model and the first recordings show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..data.schema import ColumnSchema, Schema
from ..errors import InputError
from ..model.model import Model
from ..signals.front_end import MAX_CHANNELS
from ..support.options import listed
from ..tables import Table
from ..tables.cells import fold, quoted
from ..tasks.registry import task_of_head
from .arrays import Given
from .keys import KeyOptions
from .roles import candidate_channels, find_channels, find_time, present_columns
from .samples import Samples, Wanted
from .sources import Source, open_source
from .survey import Questions, Survey

_MOSTLY_BLANK = 0.5  # of the samples
_SELDOM = 0.1  # of the samples; a target that changes more often than this is a signal itself


@dataclass(frozen=True)
class Layout:
    source: Source
    tables: list[Table]  # the first samples, and the manifest if there is one
    questions: Questions
    rules: Mapping[str, ColumnSchema]  # of each channel, and the target
    are_named: bool  # the channels, so none may be left out
    left_out: dict[str, str]


def find_layout(
    given: Given,
    *,
    time: str | None,
    rate: float | None,
    drop: Sequence[str],
    schema: Schema,
    model: Model | None,
) -> Layout:
    remembered = {key: str(value) for key, value in model.origin.settings.items()} if model else {}
    ignored = [name for name, rules in schema.columns.items() if rules.kind == "ignore"]
    dropped = [part for name in map(str, drop) for part in (name, *name.split(","))]
    named = [part for name in map(str, given.channels) for part in (name, *name.split(","))]
    taken = [*listed(given.target), *named, *dropped, *ignored]
    options = KeyOptions(
        given.group,
        given.recording,
        remembered.get("group"),
        remembered.get("recording"),
        [*taken, time or ""],
        given.target,
    )
    source = open_source(given.data, options)
    first = source.parts[0].read(Wanted(tuple(given.channels), given.target, rate, (*dropped, *ignored)))
    tables = [table for table in (first.header or first.table, source.manifest) if table is not None]
    target = first.marks.column if first.marks else given.target
    for name in drop:
        _check_exists(tables, str(name))

    taken += source.keys.names
    if time is not None and first.rate is not None and source.manifest is None:
        raise InputError(f"{source.name} states its own rate, and has no time column. Leave out --time.")
    is_of_beats = model is not None and model.front_end is not None and model.front_end.rate is None
    is_timed = time is not None or not is_of_beats
    column = _time_column(first, time, remembered.get("time"), taken) if is_timed else None

    rules = _rules(schema, tables, target)
    left_out: dict[str, str] = {}
    # A file's own column of that name may be the label again, but also a channel, such as y.
    is_manifests = target is not None and source.manifest is not None and source.manifest.has(target)
    if given.channels:
        own = find_channels(first.table, given.channels)
        uses = [*listed(None if is_manifests else target), *listed(column), *source.keys.names, *dropped]
        if clash := next((name for name in own if name in present_columns(first.table, uses)), None):
            raise InputError(
                f"Column {quoted(clash)} cannot be a channel: it is the target, the time, the subject or the "
                "recording, or is dropped."
            )
        channels = list(given.channels) if model else own
        rules |= {name: rules[found] for name, found in zip(channels, own, strict=True) if found in rules}
    else:
        channels, left_out = candidate_channels(first, [*taken, *listed(column)], rules)
        if is_manifests and first.table.has(str(target)):
            left_out[first.table.find(str(target))] = "named like the manifest's target"
    _check_count(source.name, channels, left_out)

    rules = {name: rules.get(name, ColumnSchema()) for name in (*channels, *listed(target))}
    missing = {name: entry.missing_cells for name, entry in rules.items()}
    for channel in model.front_end.channels if model and model.front_end else ():
        missing[channel.name] = tuple(dict.fromkeys((*channel.missing_texts, *missing[channel.name])))
    # An amount is parsed before its task sees it, so the model's words for a gap are needed here.
    if model and target is not None and not task_of_head(model.head).has_classes:
        missing[target] = tuple(dict.fromkeys((*model.head.missing, *missing[target])))
    questions = Questions(
        Wanted(tuple(channels), target),
        missing,
        time=column or time,
        needs_time=time is not None,
        seeks_time=is_timed and source.manifest is not None,
        taken=(*taken, *channels),
    )
    return Layout(source, tables, questions, rules, bool(given.channels), left_out)


def _time_column(
    first: Samples, given: str | None, remembered: str | None, taken: Sequence[str]
) -> str | None:
    if first.rate is not None:
        return None
    if given is not None:
        return first.table.find(given)
    if remembered is not None and remembered not in taken and first.table.has(remembered):
        return first.table.find(remembered)
    return find_time(first, taken)


def _check_exists(tables: Sequence[Table], name: str) -> None:
    """Lest a typo leave a column in."""
    if not any(table.has(name) for table in tables):
        for part in name.split(","):
            if not any(table.has(part) for table in tables):
                tables[0].find(part)  # which refuses it


def _rules(schema: Schema, tables: Sequence[Table], target: str | None) -> dict[str, ColumnSchema]:
    """By the columns' own names. A name that matches none is an error, lest a typo drop a rule."""
    rules = {}
    for name, entry in schema.columns.items():
        if table := next((table for table in tables if table.has(name)), None):
            rules[table.find(name)] = entry
        elif target is not None and fold(name) == fold(target):
            rules[target] = entry
        elif entry.kind != "ignore":
            tables[0].find(name)  # which refuses it
    return rules


def _check_count(source: str, channels: Sequence[str], left_out: Mapping[str, str]) -> None:
    if len(channels) > MAX_CHANNELS:
        raise InputError(
            f"{source} has {len(channels):,} channels, and the limit is {MAX_CHANNELS}. Name some with --channels. "
            "Each row must be one sample, and each column one channel."
        )
    if not channels:
        reasons = ", ".join(f"{quoted(name)} ({reason})" for name, reason in left_out.items())
        way_on = "Add one."
        if reasons:
            way_on = f"These are left out: {reasons}. To use one, name it with --channels."
        raise InputError(f"{source} has no column that could be a channel. {way_on}")


def usable_channels(layout: Layout, survey: Survey) -> Layout:
    """Without the columns that only the whole study shows to be no channels."""
    left_out = dict(layout.left_out)
    known = {fold(name) for table in layout.tables for name in table.names}
    for name, spread in survey.spreads.items():
        if layout.are_named:
            if not spread.present:
                raise InputError(
                    f"{layout.source.name}: the channel {quoted(name)} has no values. Leave it out."
                )
        elif spread.present <= _MOSTLY_BLANK * spread.rows:
            left_out[name] = "mostly blank, as if it had another rate"
        elif not spread.moves:
            left_out[name] = "constant within each recording"
        elif spread.moves == spread.moves_with_label and spread.moves < _SELDOM * spread.rows:
            left_out[name] = "it changes only when the target does"
    if not layout.are_named:
        left_out |= {name: "not in the first file" for name in survey.columns if fold(name) not in known}
    channels = tuple(name for name in layout.questions.wanted.channels if name not in left_out)
    _check_count(layout.source.name, channels, left_out)
    questions = replace(layout.questions, wanted=replace(layout.questions.wanted, channels=channels))
    return replace(layout, questions=questions, left_out=left_out)


def columns_to_keep(layout: Layout, names: Sequence[str]) -> tuple[str, ...]:
    for name in names:
        _check_exists(layout.tables, name)
    found = [own for name in names for table in layout.tables for own in present_columns(table, [name])]
    return tuple(dict.fromkeys(found))
