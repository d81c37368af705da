"""The plot of one recording: the outline of its channels, above its labels and the model's answers."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from ...trainer.evaluation.timeline import Envelope, Timeline, round_step
from ...trainer.support.arrays import Floats
from ...trainer.tasks.protocol import Task, Truth
from .blocks import Plot
from .plots import BLUE, GREY, ORANGE, short_name

_WIDTH, _CHANNEL_HEIGHT, _BAND_HEIGHT, _VALUES_HEIGHT, _AXIS_HEIGHT = 8, 0.7, 0.3, 1.8, 0.8  # inches
_LEAST_SIGNAL_HEIGHT = 1.6  # of all channels together
_MOST_CLASSES = 16
_SHADES = 4
_THICKNESS = 0.38  # of a band, where one row is 1
_TIME_UNITS = {"hours": 3600, "minutes": 60, "seconds": 1}
_FEWEST_TIME_UNITS = 3  # that a recording lasts, in the unit that is shown

Band = tuple[Floats, str]  # its share of each step, and its colour


def timeline_plot(timeline: Timeline, task: Task, truth: Truth) -> Plot:
    """`truth` is that of all recordings."""
    recording = timeline.recording
    whose = "" if recording.subject in (None, recording.name) else f' of subject "{recording.subject}"'
    if task.has_classes:
        rule, key = "has the most wrong windows", "A paler band covers only part of its step."
    else:
        rule, key = "has the largest sum of errors", "Both are rounded means of each step."
    step = np.diff(timeline.edges).mean()
    caption = (
        f'Recording "{recording.name}"{whose}, which {rule}. For each step of {step:,.0f} samples, a channel '
        "that the model uses shows its range and, darker, its middle half, coarsely rounded and without far "
        f"spikes. Below are the labels, and each answer of the model over its window's last hop. {key}"
    )
    return Plot(caption, partial(_draw, timeline, task, truth))


def _draw(timeline: Timeline, task: Task, truth: Truth, whole: Any) -> None:
    times, unit = _times(timeline)
    rows = _class_rows(timeline, task.class_names) | _flag_rows(timeline)
    channels = len(timeline.envelopes)
    heights = [max(_CHANNEL_HEIGHT, _LEAST_SIGNAL_HEIGHT / channels)] * channels
    if not task.has_classes:
        heights.append(_VALUES_HEIGHT)
    if rows:
        heights.append(_BAND_HEIGHT * len(rows))
    figure = whole.figure
    whole.remove()
    figure.set_size_inches(_WIDTH, sum(heights) + _AXIS_HEIGHT)
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    for envelope, axes in zip(timeline.envelopes, panels, strict=False):
        _draw_envelope(envelope, times, axes)
    if not task.has_classes:
        _draw_values(timeline, truth, times, panels[channels])
    if rows:
        _draw_rows(rows, times, panels[-1])
    _name(panels[channels], short_name(timeline.target))
    figure.align_ylabels()
    panels[-1].set(xlabel=unit, xlim=(times[0], times[-1]))
    key = [panels[-1].plot([], [], color=colour, linewidth=5)[0] for colour in (BLUE, ORANGE)]
    figure.legend(key, ["label", "model"], loc="outside upper right", ncols=2, frameon=False)


def _times(timeline: Timeline) -> tuple[Floats, str]:
    """The edges of the steps, and their unit."""
    if timeline.rate is None:
        return timeline.edges.astype(np.float64), "samples"
    seconds = timeline.edges / timeline.rate
    fitting = (unit for unit, length in _TIME_UNITS.items() if seconds[-1] >= _FEWEST_TIME_UNITS * length)
    unit = next(fitting, "seconds")
    return seconds / _TIME_UNITS[unit], unit


def _draw_envelope(envelope: Envelope, times: Floats, axes: Any) -> None:
    for low, high, colour in (envelope.low, envelope.high, "0.75"), (envelope.first, envelope.third, "0.3"):
        axes.fill_between(times.repeat(2)[1:-1], low.repeat(2), high.repeat(2), color=colour, linewidth=0)
    channel = envelope.channel
    unit = f"\n({short_name(channel.unit)})" if channel.unit else ""
    _name(axes, short_name(channel.name) + unit)
    axes.locator_params(axis="y", nbins=3)


def _name(axes: Any, text: str) -> None:
    axes.set_ylabel(text, rotation=0, ha="right", va="center")


def _draw_values(timeline: Timeline, truth: Truth, times: Floats, axes: Any) -> None:
    """A label may be one patient's measurement, so it is rounded on the scale of everybody's."""
    level = round_step(float(np.ptp(truth) or abs(truth[0]) or 1))
    for spans, colour, width in (timeline.labels, BLUE, 2), (timeline.answers, ORANGE, 1):
        means = (spans.means(timeline.edges) / level).round() * level
        axes.plot(times.repeat(2)[1:-1], means.repeat(2), color=colour, linewidth=width)


def _class_rows(timeline: Timeline, names: Sequence[str]) -> dict[str, list[Band]]:
    """Of the commonest classes here, in their own order."""
    rows = {}
    for index, name in enumerate(names):
        rows[name] = [
            (spans.shares(timeline.edges, spans.values == index), colour)
            for spans, colour in ((timeline.labels, BLUE), (timeline.answers, ORANGE))
        ]
    amounts = {name: sum(shares.sum() for shares, _ in bands) for name, bands in rows.items()}
    commonest = sorted(amounts, key=lambda name: -amounts[name])[:_MOST_CLASSES]
    return {name: bands for name, bands in rows.items() if name in commonest and amounts[name]}


def _flag_rows(timeline: Timeline) -> dict[str, list[Band]]:
    answers = timeline.answers
    flags = {"(no result)": np.isnan(answers.values), "(clipped)": timeline.clipped}
    return {name: [(answers.shares(timeline.edges, own), GREY)] for name, own in flags.items() if own.any()}


def _draw_rows(rows: dict[str, list[Band]], times: Floats, axes: Any) -> None:
    for row, bands in enumerate(rows.values()):
        top = row - _THICKNESS * len(bands) / 2
        for index, (shares, colour) in enumerate(bands):
            _draw_band(shares, colour, times, top + index * _THICKNESS, axes)
        axes.axhline(row + 0.5, color="0.85", linewidth=0.5)
    axes.set_yticks(range(len(rows)), map(short_name, rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _draw_band(shares: Floats, colour: str, times: Floats, top: float, axes: Any) -> None:
    """Shades round up, so that one window among thousands still shows."""
    step = 0
    for shade, alike in groupby(np.ceil(shares * _SHADES).clip(max=_SHADES)):
        first, step = step, step + len(list(alike))
        if shade > 0:
            bar = times[first], times[step] - times[first]
            axes.broken_barh([bar], (top, _THICKNESS), color=colour, alpha=shade / _SHADES, linewidth=0)
