"""Importing a model that XGBoost or LightGBM has saved, or an ONNX network."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ...data.loading import find_columns
from ...data.schema import ColumnSchema, Schema, as_schema
from ...errors import InputError
from ...heads.labels import Name
from ...model.model import Model
from ...support.files import PathLike
from ...support.options import listed
from ...tables import as_table
from ...tasks.request import TargetRequest
from ..estimator import from_estimator
from .agreement import Merit, SourceAgreement, agreement_of, merit_of
from .columns import choose_columns, listing, read_rows
from .recognising import read_member
from .target import Target, name_classes, settle_task

_LEAST_LEAD = 0.05  # of a working model's AUC, balanced accuracy or R², over always giving the same answer


@dataclass(frozen=True)
class Imported:
    model: Model
    target: str | None
    file_sha256: str
    data_sha256: str
    agreement: SourceAgreement
    merit: Merit | None  # None without a target
    # What was inferred, for the user to confirm.
    notes: list[str]
    warnings: list[str]


def import_model(
    file: PathLike,
    data: object,
    *,
    target: str | None = None,
    task: str | None = None,
    classes: Sequence[Name] | None = None,
    features: Sequence[str] | None = None,
    drop: Sequence[str] | None = None,
    name: str | None = None,
    schema: Schema | PathLike | None = None,
) -> Imported:
    """Convert XGBoost's .json or .ubj, LightGBM's text or ONNX. The file is never unpickled or run as code.

    `data` holds rows like those of training, which give the inputs their ranges and resolutions. `target` names
    its column that the model predicts, which gives the classes their labels unless `classes` lists them in order.
    `task` is for a network that ends without a sigmoid or a softmax. If the file does not name its columns, they
    are `features`, or else all but the target and those in `drop`.
    """
    member, table = read_member(file), as_table(data)
    rules = as_schema(schema).rules_for(table)
    target = None if target is None else table.find(target)
    unwanted = [*listed(target), *find_columns(table, listed(drop))]
    if not member.column_names and not features:
        unwanted += [column for column, own in rules.items() if own.kind == "ignore"]
    columns = choose_columns(member, table, find_columns(table, listed(features)), unwanted)
    notes = list(member.notes)
    if not member.column_names and not features:
        notes.append(f"Its file does not name its columns, so they are taken in order: {listing(columns)}.")
    member.column_names = columns

    used_rules = {column: rules.get(column, ColumnSchema()) for column in columns}
    rows = read_rows(member, table, used_rules)
    taken = rows if member.takes_gaps else rows.dropna()
    if taken.empty:
        raise InputError(
            f"Each row of {table.source} has a gap, which the model cannot take. Give whole rows too."
        )

    truth = None
    if target is not None:
        used_rules[target] = own = rules.get(target, ColumnSchema())
        truth = Target(table, target, TargetRequest(kind=own.kind, missing=own.missing_cells), taken)
    labels = _labels(classes)
    notes += settle_task(member, task, truth, bool(labels))
    notes += name_classes(member, labels, truth)

    # Of the target, the export needs only the name. Its warnings are in the model's origin too.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = from_estimator(
            member, rows, pd.Series(name=target), name or "model", Schema(columns=used_rules)
        )
    origin = model.origin.model_copy(update={"settings": {"file_sha256": member.file_sha256}})
    model = model.model_copy(update={"origin": origin})
    results = model.results(table if table.named else rows, integer=True)
    merit = None if target is None else merit_of(model, results, table, target)
    return Imported(
        model=model,
        target=target,
        file_sha256=member.file_sha256,
        data_sha256=table.digest,
        agreement=agreement_of(model, results, member, taken),
        merit=merit,
        notes=notes,
        warnings=[*origin.warnings, *_doubts(merit)],
    )


def _labels(classes: Sequence[Name] | None) -> list[Name]:
    """One text alone is a list with commas."""
    labels: list[Name] = listed(classes)
    return [label.strip() for label in str(labels[0]).split(",")] if len(labels) == 1 else labels


def _doubts(merit: Merit | None) -> list[str]:
    if merit is None or merit.value > merit.baseline + _LEAST_LEAD:
        return []
    return [
        f"The model does not predict the target in these rows: its {merit.name} is {merit.value:.3g}. Check that the "
        "columns have the order, units and encoding of training. A scaler that was fitted apart is not in the file."
    ]
