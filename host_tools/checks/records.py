"""Records in the user's own terms: physical units and the names of categories."""

import numpy as np

from ...trainer.inputs.input import Input
from ...trainer.model.model import Model
from ...trainer.support.arrays import Ints
from ..link.samples import front_end_of


def _spell(input: Input, value: int) -> str:
    names = {code: name for name, code in (input.categories or {}).items()}
    return names.get(value) or input.spell(value)


def values_with_units(model: Model, record: Ints) -> dict[str, str]:
    return {
        input.name: "missing" if value == input.marker else f"{_spell(input, value)} {input.unit}".strip()
        for input, value in zip(model.inputs, record.tolist(), strict=True)
    }


def replayable_csv(model: Model, batches: list[Ints]) -> str:
    """Each record once, as a table that `verify` reads back to the same bits."""
    from ...trainer.tables import csv_text

    no_records = np.empty((0, len(model.inputs)), dtype=np.int64)
    records = np.unique(np.concatenate([no_records, *batches]), axis=0)
    columns = {}
    for input, column in zip(model.inputs, records.T.tolist(), strict=True):
        # NA rather than nothing, or a record with every input missing would be a blank row.
        columns[input.name] = ["NA" if value == input.marker else _spell(input, value) for value in column]
    return csv_text(columns)


def replayable_recordings(model: Model, runs: list[Ints]) -> str:
    """Each run once, as a recording of a long table that `verify` reads back."""
    from ...trainer.tables import csv_text

    distinct = list({run.tobytes(): run for run in runs}.values())
    name = str(model.origin.settings.get("recording") or "recording")
    columns = {name: [str(number) for number, run in enumerate(distinct, 1) for _ in run]}
    for index, channel in enumerate(front_end_of(model).channels):
        columns[channel.name] = [channel.spell(value) for run in distinct for value in run[:, index].tolist()]
    return csv_text(columns)


def span_text(first: str, last: str) -> str:
    """Such as "row 3 to row 9", or only "row 3"."""
    return first if first == last else f"{first} to {last}"
