"""The head of an import: the source's own labels, threshold and probabilities, or its value."""

import math
from typing import Any

import numpy as np

from ..data.schema import ColumnSchema
from ..errors import InputError
from ..heads import LargestHead, ThresholdHead, ValueHead
from ..heads.calibration import FINE_CELLS, Calibration
from ..heads.labels import labels_of_classes, plain_names, target_of
from ..heads.largest import MAX_CLASSES, Classes
from ..heads.protocol import Head
from ..support.arrays import Floats, Ints
from ..tasks.binary import head_fitting as binary
from ..tasks.multiclass import head_fitting as multiclass
from ..tasks.regression.target import quantity_of
from ..tasks.request import TargetRequest
from .wrappers import Cut, Source

TIE = 1e-9  # a threshold classifier gives a tie to its positive label, and a model never does


def head_of(source: Source, scores: Floats, y: Any, rules: ColumnSchema) -> Head:
    """Given the source's scores on the rows given, their labels if any, and the schema's rules for those."""
    classes, link, target = source.member.classes, source.member.link(), target_of(y)
    if classes is None:
        return _value_head(scores, target, rules)
    if len(classes) == 2:
        assert link is None or isinstance(link, Calibration)
        threshold = source.member.threshold
        if source.cut:
            threshold = cut_threshold(source.cut, classes[1], link, source.name)
        if link is None and y is not None:
            link = binary.calibrate(scores, _truth(source, y, len(scores)) == 1)
        return ThresholdHead(labels=labels_of_classes(classes, target), threshold=threshold, calibration=link)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"{source.name} has {len(classes):,} classes, and the limit is {MAX_CLASSES}.")
    if link is None and y is not None:
        link = multiclass.calibrate(scores, _truth(source, y, len(scores)), np.ones(len(classes)))
    return LargestHead(classes=Classes(target=target, names=plain_names(classes)), calibration=link)


def with_fine_table(head: Head) -> Head:
    """For a scorer whose own errors leave the usual table of probabilities too little room."""
    if not isinstance(head, ThresholdHead) or head.calibration is None or head.calibration.link == "linear":
        return head
    return head.model_copy(update={"calibration": head.calibration.model_copy(update={"cells": FINE_CELLS})})


def _value_head(values: Floats, target: str | None, rules: ColumnSchema) -> ValueHead:
    if not np.ptp(values):
        raise InputError(
            "The source gives one value for all rows of X, so its step cannot be chosen. Give more."
        )
    return ValueHead(
        quantity=quantity_of(values, target, TargetRequest(unit=rules.unit, exponent=rules.exponent))
    )


def _truth(source: Source, y: Any, rows: int) -> Ints:
    """Each row's place among the classes."""
    labels = np.ravel(y)
    if len(labels) != rows:
        raise InputError(
            f"y has {len(labels):,} labels, and X has {rows:,} rows. Give one label for each row."
        )
    known = {name: place for place, name in enumerate(source.member.classes or ())}
    places = np.array([known.get(label, -1) for label in labels])
    if (places < 0).any():
        raise InputError(
            f"The label in row {places.argmin() + 1} of y is none of the classes of {source.name}. "
            "Spell the labels as they were when it was fitted."
        )
    return places


def cut_threshold(cut: Cut, positive: Any, calibration: Calibration | None, name: str) -> float:
    """The score above which a threshold classifier gives its second class, `positive`."""
    upper = cut.label is None or cut.label == positive
    tie = -TIE if upper else TIE
    if not cut.on_probability:
        return (cut.level if upper else -cut.level) + tie
    level = cut.level if upper else 1 - cut.level
    # A forest can reach a probability of 1, and a logistic curve cannot.
    is_unanimous = level == 1 and calibration is not None and calibration.link == "linear"
    if calibration is None or not (0 < level < 1 or is_unanimous):
        raise InputError(f"A threshold of {cut.level:g} on the probabilities of {name} cannot be exported.")
    linked = level if calibration.link == "linear" else math.log(level / (1 - level))
    return (linked - calibration.offset) / calibration.slope + tie
