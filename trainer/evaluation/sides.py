"""Refusing a --positive that turns a model's answers round."""

from collections.abc import Sequence

from ..errors import InputError
from ..heads.labels import Name
from ..heads.results import Results
from ..heads.threshold import ThresholdHead
from ..model.model import Model
from ..support.options import split_lists
from ..tables import category_key
from ..tables.cells import quoted
from ..tasks.protocol import Truth
from ..tasks.registry import task_of_head


def check_positive(model: Model, positive: Sequence[Name], truth: Truth, results: Results) -> None:
    """New data may code its labels the other way round, as "survived" does. The model's answers then agree."""
    if not positive:
        return
    labels = model.head_as(ThresholdHead).labels
    negatives = set(map(category_key, labels.negatives))
    named = split_lists(positive, lambda name: category_key(name) in negatives)
    if not negatives.issuperset(map(category_key, named)):
        return
    metrics = task_of_head(model.head).metrics(truth, model.margins(results))
    if metrics.get("auc", metrics["accuracy"]) > 0.5:
        return
    given, own = (" or ".join(quoted(str(name)) for name in side) for side in (named, labels.positives))
    raise InputError(
        f"The model takes {given} for negative, and {own} for positive. Here --positive only says how the data "
        "spells the model's positive label, so leave it out. For a model that detects the other class, give "
        "--positive to train or import."
    )
