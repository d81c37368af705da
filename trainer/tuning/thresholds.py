"""The ways to a new threshold, and the model that has it."""

import numbers
from dataclasses import replace

import numpy as np

from ..alarms.choosing import Scored, allowed, lowest, sweep
from ..alarms.operating import CAUTION, Choice
from ..errors import InputError
from ..heads.threshold import ThresholdHead
from ..model.model import Model
from ..signals.alarm import Alarm
from ..tasks.binary.head_fitting import recall_threshold
from .evidence import Evidence

_HALVINGS = 64


def with_threshold(model: Model, threshold: float) -> Model:
    """The scorer and the calibration stay, and so do the bound and the interface."""
    head = model.head_as(ThresholdHead).model_copy(update={"threshold": threshold})
    integer_head = head.quantise(model.integer.scorer.bits, model.certificate.peak)
    return model.model_copy(
        update={"head": head, "integer": model.integer.model_copy(update={"head": integer_head})}
    )


def at_probability(model: Model, probability: object) -> float:
    """The highest score whose probability is not above that."""
    if not (isinstance(probability, numbers.Real) and 0 < float(probability) < 1):
        raise InputError(f"--probability is above 0 and below 1, such as 0.3, not {probability!r}.")
    calibration = model.head_as(ThresholdHead).calibration
    if calibration is None:
        raise InputError(
            f'The model "{model.name}" has no probabilities. Give labelled DATA and --min-recall.'
        )
    high = model.certificate.peak * model.score_step
    low = -high
    least, most = calibration(np.array([low, high])).tolist()
    if not least <= float(probability) < most:
        raise InputError(
            f"The model's probabilities lie within {least:.3g} and {most:.3g}, so at --probability {probability:g} "
            "every result would be the same. Choose one between those."
        )
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if calibration(np.array([middle]))[0] > float(probability):
            high = middle
        else:
            low = middle
    return low


def at_recall(model: Model, evidence: Evidence, recall: float) -> float:
    results = evidence.labelled_results(model)
    if not (evidence.truth.astype(np.bool_) & ~results.lacking).any():
        raise InputError(
            "--min-recall needs positive labels, and nothing in this data that gets a result has one. "
            "For a recording without events, give --max-false-alarms."
        )
    scores = np.where(results.lacking, np.nan, results.score * model.score_step)
    return recall_threshold(scores, evidence.truth, recall)


def patients_own(model: Model, scored: Scored, alarm: Alarm, per_hour: float) -> tuple[Choice, list[str]]:
    """The lowest threshold that has few enough false alarms where there are no events, and any warnings."""
    if scored.scores is None:
        raise InputError(
            "This data has no events, so only a threshold could be set, and a model of several classes has none. "
            "Give data with events, or set --alarm K/N."
        )
    most_false, hours = allowed(scored, per_hour), scored.hours or 0.0
    point = lowest(sweep(scored, [alarm], most_false), most_false)
    assert point.threshold is not None
    earlier = model.head_as(ThresholdHead).threshold
    if hours * per_hour >= 1 or point.threshold >= earlier:
        return Choice(point, [], per_hour, hours, 0), []
    # In so short a time, a threshold far too low would show no false alarm either.
    kept = (
        f"{CAUTION}the threshold was not lowered, since that takes a recording of at least "
        f"{60 / per_hour:,.0f} minutes. The present one has no false alarm here."
    )
    return Choice(replace(point, threshold=earlier), [], per_hour, hours, 0), [kept]
