"""The report of train on recordings."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

from ...trainer.model.model import Model
from ...trainer.support.plurals import counted
from ..link.samples import front_end_of
from .alarm_report import UNITS, training_alarm_blocks
from .blocks import Block, Grid, Heading, Paragraph, warnings
from .train_report import bound_block, common_fields, cost_blocks, left_out_blocks, metric_blocks

if TYPE_CHECKING:  # these are slow to import
    from ...trainer.learning.sizes import Size
    from ...trainer.learning.training import SignalTraining
    from ...trainer.recordings.study import Study
    from ...trainer.tasks.protocol import Task
    from ..checks.cost import Cost


def study_blocks(study: Study) -> list[Block]:
    assert study.task is not None
    samples = sum(recording.samples for recording in study.recordings)
    recordings = counted(len(study.recordings), "recording")
    rate, duration = "no fixed rate", ""
    if study.rate:
        rate, duration = f"{study.rate:g} Hz", f" ({study.window / study.rate:g} s)"
    lines = [
        f"{samples:,} samples at {rate}, in {recordings}. A window is {study.window:,} samples{duration}, "
        f"and the next ends {study.hop:,} later.",
        f"{len(study.truth):,} of {len(study):,} windows have a label: {study.task.summary(study.truth)}.",
    ]
    return [
        *map(Paragraph, lines),
        *left_out_blocks(study.left_out, "--channels"),
        *map(Paragraph, study.notes),
    ]


def feature_grid(model: Model) -> Grid:
    return Grid(
        ["feature", "name"],
        [(words, name) for name, words in model.feature_words.items()],
        text_columns=2,
    )


def _needed_channels(training: SignalTraining, study: Study) -> list[str]:
    return [channel.name for channel in study.channels if channel.name not in training.unneeded_channels]


def _size_row(scorer: str, size: Size, is_measured: bool = False) -> tuple[str | int, ...]:
    instructions = f"{size.instructions:,}" if size.has_straight_lines else f"{size.instructions:,} + scorer"
    costs = [instructions, f"{size.flash_bytes:,}", f"{size.ram_bytes:,}"]
    if is_measured:
        costs = ["", "measured below", ""]
    return scorer, size.features, f"{size.merit:.3f}", *costs


def _why_not_the_best_row(training: SignalTraining, task: Task) -> list[Block]:
    assert training.chosen_size
    if max(round(size.merit, 3) for size in training.sizes) <= round(training.chosen_size.merit, 3):
        return []
    rule = "The smallest model within 0.001 of the best wins, if it fits any budget."
    if task.has_two_classes and training.alarm and training.alarm.choice:
        rule += " It gets more features if its alarm then misses clearly fewer events."
    if task.has_classes and not task.has_two_classes:
        rule = (
            "Models are ranked by the Brier score of their probabilities, which is steadier than a count of hits, "
            "and must fit any budget."
        )
    return [
        Paragraph(
            f"Another row scores higher than the chosen model. {rule} --top sets the number of features."
        )
    ]


def _size_blocks(training: SignalTraining, study: Study, is_measured: bool) -> list[Block]:
    if training.chosen_size is None:
        return []
    assert study.task is not None
    merit = study.task.metric_names[study.task.merit_name]
    rows = [_size_row("simplest", size) for size in training.sizes]
    rows.append(_size_row("CHOSEN", training.chosen_size, is_measured))
    return [
        Heading("Accuracy against cost"),
        Grid(["scorer", "features", merit, "instructions per hop", "flash bytes", "RAM bytes"], rows),
        Paragraph(
            "Each size is cross-validated with its simplest scorer, and the last row is the chosen model with its own. "
            "Costs are rough estimates for a Cortex-M0, and an AVR may take three times the flash. "
            "--max-instructions, --max-flash and --max-ram hold a model to measured ones. "
            "The first also lets it pass over samples, which is often the largest saving."
        ),
        *_why_not_the_best_row(training, study.task),
    ]


def signal_training_blocks(training: SignalTraining, study: Study, cost: Cost | None) -> list[Block]:
    assert study.task is not None
    model = training.model
    channels = f"Channels that it needs: {', '.join(_needed_channels(training, study))}."
    if training.unneeded_channels:
        channels += f"\nNot needed, so they can stay off: {', '.join(training.unneeded_channels)}."
    if (stride := front_end_of(model).stride) > 1:
        channels += f"\nIt reads one sample in {stride} and passes over the others, so keep the rate and push them all."
    description = model.scorer.describe(model.inputs, model.head.score_names)
    # A curve of a feature that has no unit tells a reader little, so the header and evaluate's report have those.
    scorer = "A curve of each feature adds to the total." if description.inputs else description.summary
    where = f" on {training.evaluated_rows:,} windows" if training.evaluated_rows < len(study.truth) else ""
    return [
        *study_blocks(study),
        Heading(f"The features that the device computes ({len(model.inputs)})"),
        feature_grid(model),
        Paragraph(channels),
        Heading(f"The model ({model.origin.method})"),
        Paragraph(f"{scorer}\n{model.head.describe(model.scorer)}"),
        bound_block(model),
        *_size_blocks(training, study, is_measured=cost is not None),
        *metric_blocks(training, study.task, where, UNITS[study.unit_kind]),
        *training_alarm_blocks(model, training.alarm),
        *warnings(model.origin.warnings),
        *cost_blocks(cost, " per hop"),
    ]


def signal_training_object(training: SignalTraining, study: Study, cost: Cost | None) -> dict[str, object]:
    assert study.task is not None
    return common_fields(training, study.task, cost) | {
        "rate": study.rate,
        "window": study.window,
        "hop": study.hop,
        "stride": front_end_of(training.model).stride,
        "recordings": len(study.recordings),
        "windows": len(study),
        "rows": len(study.truth),
        "folds_keep_apart": UNITS[study.unit_kind],
        "features": [
            {"name": name, "description": words} for name, words in training.model.feature_words.items()
        ],
        "channels": _needed_channels(training, study),
        "unneeded_channels": training.unneeded_channels,
        "sizes": [asdict(size) for size in training.sizes],
        "chosen_size": asdict(training.chosen_size) if training.chosen_size else None,
        "left_out": study.left_out,
        "notes": study.notes,
    }
