"""What the reports of train, tune and evaluate say of an alarm."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from ...trainer.data.row_keys import remembered_rate
from ...trainer.heads.threshold import ThresholdHead
from ...trainer.model.model import Model
from ...trainer.support.plurals import counted
from .blocks import Block, Grid, Heading, Paragraph, Plot, metric_cell
from .plots import BLUE, ORANGE, add_legend
from .tasks.shared import estimates_object, interval_cell

if TYPE_CHECKING:  # these are slow to import
    from ...trainer.alarms.choosing import Point
    from ...trainer.alarms.figures import AlarmFigures
    from ...trainer.alarms.operating import Choice
    from ...trainer.evaluation.following import AlarmEvaluation
    from ...trainer.fitting.alarming import AlarmTraining

UNITS = {"subject": "subjects", "recording": "recordings", "block": "blocks of time"}
_MOST_OWNERS = 40
_MOST_POINTS = 8  # of the trade-off, in the terminal
_NO_CLOCK = (
    "Nothing tells the time, so there is no rate per hour. Give --rate or --time for a table. For rows at no fixed "
    "rate, --interval names the column that holds the time from each to the next."
)


def alarm_words(model: Model) -> str:
    alarm = model.alarm
    if alarm is None:
        return "There is no alarm."
    noun = "window" if model.front_end else "row"
    names = " or ".join(
        f'"{name}"' for name, label in model.head.alarm_labels.items() if label in alarm.labels
    )
    enough = f"a {noun} is" if alarm.last == 1 else f"{alarm.needed} of the last {alarm.last} {noun}s are"
    text = f"The alarm is raised when {enough} {names}, and not again until that has lapsed"
    if not alarm.refractory:
        return f"{text}."
    seconds = _refractory_seconds(model)
    return f"{text} and {alarm.refractory:,} {noun}s{f' ({seconds:.4g} s)' if seconds else ''} have passed."


def _refractory_seconds(model: Model) -> float | None:
    front_end = model.front_end
    rate, hop = (front_end.rate, front_end.hop) if front_end else (remembered_rate(model), 1)
    return model.alarm.refractory * hop / rate if model.alarm and rate else None


def alarm_object(model: Model) -> dict[str, Any] | None:
    if (alarm := model.alarm) is None:
        return None
    return {
        "k": alarm.needed,
        "n": alarm.last,
        "refractory_results": alarm.refractory,
        "refractory_seconds": _refractory_seconds(model),
        "raised_by": [name for name, label in model.head.alarm_labels.items() if label in alarm.labels],
    }


def figures_object(figures: AlarmFigures) -> dict[str, Any]:
    content = asdict(figures) | estimates_object(figures.metrics)
    content["each"] = [{"name": name, **own} for name, own in content["each"].items()]
    return content


def probability_at(model: Model, threshold: float | None) -> float | None:
    calibration = None if threshold is None else model.head_as(ThresholdHead).calibration
    return None if calibration is None else float(calibration(np.array([threshold]))[0])


def _point_object(model: Model, point: Point, events: int, hours: float | None) -> dict[str, Any]:
    return {
        "k": point.alarm.needed,
        "n": point.alarm.last,
        "threshold": point.threshold,
        "probability": probability_at(model, point.threshold),
        "found": point.found,
        "events_found": point.found / events if events else None,
        "false_alarms": point.false_alarms,
        "false_alarms_per_hour": point.false_alarms / hours if hours else None,
        "delay": point.delay,
    }


def choice_object(model: Model, choice: Choice | None) -> list[dict[str, Any]]:
    if choice is None:
        return []
    return [
        _point_object(model, point, choice.events, choice.hours) | {"chosen": point == choice.point}
        for point in choice.trade_off
    ]


def cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _hours(hours: float) -> str:
    if hours < 1:
        return f"{60 * hours:.1f} minutes"
    return f"{hours:,.1f} hours"


def probability_cell(probability: float | None) -> str:
    """With enough digits to tell those near 1 apart."""
    if probability is not None and 0.99 < probability < 1:
        return f"{probability:.{1 - int(np.floor(np.log10(1 - probability)))}f}"
    return cell(probability, ".3g")


def _points_grid(points: Sequence[dict[str, Any]], delay_unit: str) -> Grid:
    has_rates = points[0]["false_alarms_per_hour"] is not None
    rows = [
        (
            "chosen" if point.get("chosen") else "",
            f"{point['k']}/{point['n']}",
            probability_cell(point["probability"]),
            f"{point['false_alarms_per_hour']:.2f}" if has_rates else f"{point['false_alarms']:,}",
            cell(point["events_found"], ".3f"),
            cell(point["delay"], ".1f"),
        )
        for point in points
    ]
    false_alarms = "false alarms per hour" if has_rates else "false alarms"
    return Grid(
        ["", "K/N", "above probability", false_alarms, "events found", f"delay ({delay_unit})"], rows, 2
    )


def choice_blocks(model: Model, choice: Choice | None, where: str) -> list[Block]:
    if choice is None or not choice.trade_off:
        return []
    return [
        Heading(f"The trade-off, {where} ({choice.events:,} events in {_hours(choice.hours)})"),
        _points_grid(choice_object(model, choice), "s"),
    ]


def counts_text(figures: AlarmFigures) -> str:
    hours = "" if figures.hours is None else f" in {_hours(figures.hours)}"
    false_alarms = counted(figures.false_alarms, "false alarm")
    if not figures.events:
        return f"There are no events, and {false_alarms}{hours}."
    return f"{figures.found:,} of {figures.events:,} events are found, with {false_alarms}{hours}."


def _figures_blocks(figures: AlarmFigures, in_training: dict[str, float] | None = None) -> list[Block]:
    names = {
        "events_found": ("events found", 3),
        "false_alarms_per_hour": ("false alarms per hour", 2),
        "delay": (f"mean delay ({figures.delay_unit})", 1),
    }
    head = ["", f"alarm (95% interval over {UNITS[figures.intervals_over]})"]
    rows = [
        [text, interval_cell(figures.metrics.get(name), digits)] for name, (text, digits) in names.items()
    ]
    if in_training and names.keys() & in_training.keys():
        head.append("cross-validated in training")
        for row, (name, (_, digits)) in zip(rows, names.items(), strict=True):
            row.append(metric_cell(in_training, name, digits))
    text = counts_text(figures)
    if figures.longest_delay is not None:
        text += f" The longest delay is {figures.longest_delay:,.1f} {figures.delay_unit}."
    if figures.on_outside_events:
        text += f" The alarm is on for {figures.on_outside_events:.2%} of the results outside events."
    if figures.no_result:
        text += f" {figures.no_result:.1%} of the time has no result, and does not count as hours."
    blocks: list[Block] = [Grid(head, rows), Paragraph(text)]
    return [*blocks, Paragraph(_NO_CLOCK)] if figures.hours is None else blocks


def training_alarm_blocks(model: Model, trained: AlarmTraining | None) -> list[Block]:
    if trained is None:
        return []
    blocks = [
        *choice_blocks(model, trained.choice, "from out-of-fold scores"),
        Heading(
            "The alarm, cross-validated with every choice made inside each fold"
            if trained.figures
            else "The alarm"
        ),
        Paragraph(alarm_words(model)),
    ]
    return blocks + _figures_blocks(trained.figures) if trained.figures else blocks


def training_alarm_object(model: Model, trained: AlarmTraining | None) -> dict[str, Any] | None:
    if trained is None:
        return None
    figures = figures_object(trained.figures) if trained.figures else {}
    figures.pop("each", None)  # a log of training names nobody
    return {**(alarm_object(model) or {}), **figures, "trade_off": choice_object(model, trained.choice)}


def _trade_off(model: Model, found: AlarmEvaluation) -> list[dict[str, Any]]:
    return [
        _point_object(model, point, found.figures.events, found.figures.hours) for point in found.trade_off
    ]


def evaluation_alarm_object(model: Model, found: AlarmEvaluation | None) -> dict[str, Any] | None:
    if found is None:
        return None
    return {
        **(alarm_object(model) or {}),
        **figures_object(found.figures),
        "trade_off": _trade_off(model, found),
    }


def evaluation_alarm_blocks(model: Model, found: AlarmEvaluation | None) -> list[Block]:
    if found is None:
        return []
    figures, points = found.figures, _trade_off(model, found)
    blocks = [
        Heading("Alarms"),
        Paragraph(alarm_words(model)),
        *_figures_blocks(figures, model.origin.metrics),
    ]
    if len(figures.each) > 1:
        blocks += [Heading(f"Alarms by {figures.by}, worst first"), _owners_grid(figures)]
    if len(figures.each) > _MOST_OWNERS:
        blocks.append(Paragraph(f"These are {_MOST_OWNERS} of {len(figures.each):,}. --json has them all."))
    if figures.events and points:
        shown = np.unique(np.linspace(0, len(points) - 1, _MOST_POINTS).round().astype(int))
        blocks += [
            Heading("The trade-off on this data"),
            _points_grid([points[index] for index in shown], figures.delay_unit),
            _trade_off_plot(points, figures),
        ]
    return blocks


def _owners_grid(figures: AlarmFigures) -> Grid:
    rows = [
        (
            name,
            f"{own.found:,} of {own.events:,}",
            f"{own.false_alarms:,}",
            cell(own.hours, ".2f"),
            cell(own.false_alarms_per_hour, ".2f"),
            cell(own.delay, ".1f"),
            f"{own.no_result:.1%}",
        )
        for name, own in list(figures.each.items())[:_MOST_OWNERS]
    ]
    delay = f"delay ({figures.delay_unit})"
    return Grid(["", "events found", "false alarms", "hours", "per hour", delay, "no result"], rows)


def _trade_off_plot(points: Sequence[dict[str, Any]], figures: AlarmFigures) -> Plot:
    per = figures.hours or 1

    def draw(axes: Any) -> None:
        rates = [point["false_alarms"] / per for point in points]
        found = [point["events_found"] for point in points]
        axes.step(rates, found, "o-", where="post", color=BLUE, markersize=3, label="other thresholds")
        own = figures.false_alarms / per, figures.found / figures.events
        axes.set_xlim(-0.2 / per, 2 * max(*rates, own[0], 1 / per))
        axes.plot(*own, "D", color=ORANGE, label="this model")
        # One false alarm is the least that can be seen.
        axes.set_xscale("symlog", linthresh=1 / per, linscale=0.5)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set(
            xlabel="false alarms per hour" if figures.hours else "false alarms",
            ylabel="share of events found",
        )
        add_legend(axes)

    return Plot("Events found against false alarms, at the best other operating points.", draw)
