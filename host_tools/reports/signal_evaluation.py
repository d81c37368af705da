"""What the report of evaluate says only of recordings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...trainer.evaluation.evaluating import Evaluation
from ...trainer.model.model import Model
from ...trainer.support.plurals import counted
from ...trainer.tasks.protocol import Task
from .alarm_report import UNITS
from .blocks import Block, Heading

if TYPE_CHECKING:  # this is slow to import
    from ...trainer.evaluation.window_cases import SignalFacts


def signal_fields(model: Model, facts: SignalFacts) -> dict[str, Any]:
    """For JSON. Of the plotted recording, it has the name alone."""
    plotted = facts.timeline.recording
    return {
        "recordings": facts.recordings,
        "clipped": facts.clipped,
        "intervals_over": {"kind": facts.unit_kind, "count": facts.units},
        "by": facts.by,
        "features": model.feature_words,
        "plotted": {"recording": plotted.name, "subject": plotted.subject},
    }


def signal_opening(found: Evaluation, facts: SignalFacts) -> str:
    source = counted(facts.recordings, "recording")
    text = (
        f"{found.overall.rows:,} labelled windows of {source}, scored as the device would. "
        f"{found.overall.no_result:,} get no result, and {facts.clipped:,} hold a clipped sample."
    )
    if found.unlabelled:
        text += f" Others that no one label covers are not scored: {found.unlabelled:,}."
    if facts.unit_kind == "subject":
        return f'{text} Intervals are over the {facts.units:,} subjects of "{found.group}".'
    units = UNITS[facts.unit_kind]
    return f"{text} Intervals are over {facts.units:,} {units}, so they may not hold for a new subject."


def recording_blocks(task: Task, found: Evaluation, facts: SignalFacts) -> list[Block]:
    from .timeline_plot import timeline_plot

    return [Heading("One recording"), timeline_plot(facts.timeline, task, found.truth)]
