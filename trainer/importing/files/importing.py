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
from ...tables.cells import quoted
from ...tasks.request import TargetRequest
from ..estimator import from_estimator
from ..mirroring import is_first_class
from .agreement import Merit, SourceAgreement, agreement_of, merit_of
from .columns import choose_columns, listing, read_rows
from .recognising import read_member
from .target import Target, choose_positive, name_classes, settle_task

_LEAST_LEAD = 0.05  # of a working model's AUC, balanced accuracy or R², over always giving the same answer
_SWAPPED_AUC = 0.4  # columns in a wrong order leave it near a half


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
    positive: Name | None = None,
    features: Sequence[str] | None = None,
    drop: Sequence[str] | None = None,
    name: str | None = None,
    schema: Schema | PathLike | None = None,
) -> Imported:
    """Convert XGBoost's .json or .ubj, LightGBM's text or ONNX. The file is never unpickled or run as code.

    `data` holds rows like those of training, which give the inputs their ranges and resolutions. `target` names
    its column that the model predicts, which gives the classes their labels unless `classes` lists them in order.
    Of two classes, `positive` names the one to detect, unless their labels leave no doubt.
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
    positive = choose_positive(member.classes, positive)
    is_mirrored = positive is not None and is_first_class(member.classes, positive)
    if is_mirrored:
        notes.append(
            f"The positive label is its class 0, so the scores here are {member.method}'s with the other sign. "
            "The threshold is just under 0, so that a tie keeps its label too."
        )

    # Of the target, the export needs only the name. Its warnings are in the model's origin too.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = from_estimator(
            member, rows, pd.Series(name=target), name or "model", Schema(columns=used_rules), positive
        )
    hashes = {"settings": {"file_sha256": member.file_sha256}, "data_sha256": table.digest}
    origin = model.origin.model_copy(update=hashes)
    model = model.model_copy(update={"origin": origin})
    results = model.results(table if table.named else rows, integer=True)
    merit = None if target is None else merit_of(model, results, table, target)
    return Imported(
        model=model,
        target=target,
        file_sha256=member.file_sha256,
        data_sha256=table.digest,
        agreement=agreement_of(model, results, member, taken, is_mirrored),
        merit=merit,
        notes=notes,
        warnings=[*origin.warnings, *_doubts(merit, member.classes)],
    )


def _labels(classes: Sequence[Name] | None) -> list[Name]:
    """One text alone is a list with commas."""
    labels: list[Name] = listed(classes)
    return [label.strip() for label in str(labels[0]).split(",")] if len(labels) == 1 else labels


def _doubts(merit: Merit | None, classes: Sequence[Name] | None) -> list[str]:
    if merit is None or merit.value > merit.baseline + _LEAST_LEAD:
        return []
    figure = f"its {merit.name} is {merit.value:.3g}"
    columns = (
        "the columns have the order, units and encoding of training. A scaler that was fitted apart is not in "
        "the file."
    )
    if classes is not None and len(classes) == 2 and merit.value < _SWAPPED_AUC:
        first, second = map(str, classes)
        return [
            f"The model's classes look swapped: in these rows {figure}, so most of its labels are wrong. Its class 0 "
            f"was taken for {quoted(first)}. Give --classes {quoted(f'{second},{first}')}, and choose the label to "
            f"detect with --positive. Otherwise, check that {columns}"
        ]
    order = "" if classes is None else "the classes are in order from class 0, and that "
    return [f"The model does not predict the target in these rows: {figure}. Check that {order}{columns}"]
