"""The fitted model in a form that a clinician can read."""

from collections.abc import Sequence

from ...trainer.heads.labels import Name
from ...trainer.heads.threshold import ThresholdHead
from ...trainer.model.model import Model
from .blocks import Block, Grid, Paragraph


def model_blocks(model: Model) -> list[Block]:
    description = model.scorer.describe(model.inputs, model.head.score_names)
    blocks: list[Block] = [Paragraph(f"{description.summary}\n{model.head.describe(model.scorer)}")]
    if description.inputs:
        rows = [(input.name, text) for input, text in zip(model.inputs, description.inputs, strict=True)]
        blocks.append(Grid(["", ""], rows, text_columns=2))
    return blocks


def positive_labels(model: Model) -> Sequence[Name] | None:
    """None unless it has two classes. The task is not asked, since verify must start without pandas."""
    return model.head.labels.positives if isinstance(model.head, ThresholdHead) else None


def positive_blocks(model: Model, in_data: Sequence[Name] = ()) -> list[Block]:
    """Sensitivity and specificity change places with the positive label. `in_data` is what --positive named."""
    own = positive_labels(model)
    if own is None:
        return []
    text = f"The positive label is {_any_of(own)}"
    if in_data and _any_of(in_data) != _any_of(own):
        text += f" in the model, and {_any_of(in_data)} in this data"
    return [Paragraph(f"{text}.")]


def _any_of(names: Sequence[Name]) -> str:
    return " or ".join(f'"{name}"' for name in names)
