"""The fitted model in a form that a clinician can read."""

from ...trainer.model.model import Model
from .blocks import Block, Grid, Paragraph


def model_blocks(model: Model) -> list[Block]:
    description = model.scorer.describe(model.inputs, model.head.score_names)
    blocks: list[Block] = [Paragraph(f"{description.summary}\n{model.head.describe(model.scorer)}")]
    if description.inputs:
        rows = [(input.name, text) for input, text in zip(model.inputs, description.inputs, strict=True)]
        blocks.append(Grid(["", ""], rows, text_columns=2))
    return blocks
