"""From positions to the first layer's activations: tables for any record, and unrolled code for a clean one."""

from dataclasses import dataclass
from itertools import accumulate

from ....trainer.inputs.input import Input
from ....trainer.scorers.network.feeds import BEND_BITS, IntegerBends, IntegerFeed, IntegerRamp, IntegerTable
from ....trainer.scorers.network.scorer import IntegerNetwork
from ...c.branches import indented
from ...c.comments import noted
from ...c.literals import modular
from ...c.rom import Column, Rom, array
from ...interface import Field, Interface
from ...stages.screening.quick import quick_check
from ...units import category_names, value_at
from .bends import Bends, bends_of


@dataclass(frozen=True)
class Feeds:
    columns: dict[str, Column]  # for the table of inputs
    notes: list[str]
    cells: Rom | None  # the tables of all categorical inputs, end to end
    starts: list[int]  # of each input's cells
    has_ramps: bool
    bends: Bends | None


@dataclass(frozen=True)
class UnrolledFeed:
    """C that stores one input's activations and adds them to `total`, or returns if the input is flagged."""

    note: str
    body: list[str]


def _ramp_note(input: Input, ramp: IntegerRamp) -> str:
    return f"0 up to {value_at(input, ramp.first)}, {ramp.top} from {value_at(input, ramp.last)}"


def _note(input: Input, feed: IntegerFeed, place: int) -> str:
    if isinstance(feed, IntegerRamp):
        return f"activation {place} is {_ramp_note(input, feed)}"
    return f"activation {place}" if feed.width == 1 else f"activations {place} to {place + feed.width - 1}"


def _places(scorer: IntegerNetwork) -> list[int]:
    """Of each input's first activation."""
    return list(accumulate((feed.width for feed in scorer.feeds[:-1]), initial=0))


def feeds_of(interface: Interface, scorer: IntegerNetwork) -> Feeds:
    cells: list[int] = []
    starts, cell_notes, notes = [], [], []
    for field, feed, place in zip(interface.fields, scorer.feeds, _places(scorer), strict=True):
        starts.append(len(cells))
        notes.append(_note(field.input, feed, place))
        if isinstance(feed, IntegerTable):
            *present, missing = feed.rows
            for name, row in zip(["missing", *category_names(field.input)], [missing, *present], strict=True):
                cells += row
                cell_notes += [
                    f"{field.input.name} {name}: activation {place + column}" for column in range(len(row))
                ]
    ramps = [feed if isinstance(feed, IntegerRamp) else None for feed in scorer.feeds]
    columns = {}
    if any(ramps):
        columns = {
            "first": Column(
                [ramp.first if ramp else 0 for ramp in ramps], "the position where its ramp begins"
            ),
            "length": Column([ramp.length if ramp else 0 for ramp in ramps], "the steps of its ramp"),
            "missing": Column(
                [ramp.missing if ramp else 0 for ramp in ramps], "a missing number's activation"
            ),
            "up": Column([max(0, -ramp.shift) if ramp else 0 for ramp in ramps], "the steps' left shift"),
            "down": Column([max(0, ramp.shift) if ramp else 0 for ramp in ramps], "their right shift"),
        }
    if cells:
        widths = [feed.width if isinstance(feed, IntegerTable) else 0 for feed in scorer.feeds]
        columns["first_cell"] = Column(starts, f"where its rows begin in {interface.prefix}_cells")
        columns["width"] = Column(widths, "the cells in each of those rows; 0 for a number")
    table = array(interface.prefix, "cells", cells, cell_notes) if cells else None
    if bends := bends_of(interface, scorer):
        columns |= bends.columns
    return Feeds(columns, notes, table, starts, has_ramps=any(ramps), bends=bends)


def unroll_feeds(interface: Interface, scorer: IntegerNetwork, feeds: Feeds) -> list[UnrolledFeed]:
    unrolled = []
    for field, feed, place in zip(interface.fields, scorer.feeds, _places(scorer), strict=True):
        if isinstance(feed, IntegerRamp):
            body = _unroll_ramp(field, feed, place)
        elif isinstance(feed, IntegerBends):
            assert feeds.bends
            body = _unroll_bends(field, feed, place, feeds.bends.firsts[field.index])
        else:
            assert feeds.cells
            body = _unroll_table(field, feed, place, feeds.cells, feeds.starts[field.index])
        unrolled.append(UnrolledFeed(f"{field.input.name}: {feeds.notes[field.index]}", body))
    return unrolled


def _refuse(field: Field, condition: str) -> str:
    return f"if ({condition}) {{ return {field.prefix.upper()}_FLAGGED; }}"


def _store(field: Field, place: int, activation: str) -> str:
    return f"total += {field.prefix}_store(&to[{place}], {activation});"


def _unroll_table(field: Field, table: IntegerTable, place: int, cells: Rom, start: int) -> list[str]:
    check = quick_check(field)
    row = "at" if table.width == 1 else f"(at * {table.width}u)"
    after_missing = start + table.width
    stores = [
        _store(field, place + column, cells.read(f"{row} + {after_missing + column}u"))
        for column in range(table.width)
    ]
    return [check.declaration, _refuse(field, check.flagged), *stores]


def _unroll_bends(field: Field, bends: IntegerBends, place: int, first: int) -> list[str]:
    check = quick_check(field)
    stores = [
        _store(field, place + line, f"{field.prefix}_bend({first + line}u, (int32_t)at) >> {BEND_BITS}")
        for line in range(bends.width)
    ]
    return [check.declaration, _refuse(field, check.flagged), *stores]


def _unroll_ramp(field: Field, ramp: IntegerRamp, place: int) -> list[str]:
    """Where the ramp lies within the valid range, one compare passes a value that is on it.

    Before the ramp, the steps wrap to a huge number.
    """
    check, span = quick_check(field), field.input.span
    is_within = ramp.first >= 0 and ramp.last <= span
    is_clamped = ramp.first > 0 or ramp.last < span
    steps = f"(uint32_t)at - {modular(ramp.first)}" if ramp.first else "at"
    lines = [check.declaration, f"{'' if is_clamped else 'const '}uint32_t steps = {steps};"]
    lines += [_refuse(field, hole) for hole in check.holes]
    if ramp.first <= 0:
        nearer_end = f"{ramp.length}u"
    else:
        nearer_end = f"(at < {ramp.first}u) ? 0u : (uint32_t){ramp.length}u" if ramp.last < span else "0u"
    off_ramp = [f"steps = {nearer_end};"]
    if is_within and is_clamped:
        off_ramp.insert(0, _refuse(field, check.beyond))
    else:
        lines.append(_refuse(field, check.beyond))
    if is_clamped:
        lines += [noted(f"if (steps > {ramp.length}u) {{", "off the ramp"), *indented(off_ramp), "}"]
    shift = f" >> {ramp.shift}" if ramp.shift > 0 else f" << {-ramp.shift}"
    return [*lines, _store(field, place, f"steps{shift}" if ramp.shift else "steps")]
