"""Models with an alarm whose every result is plain to see, and data for them written as text."""

import numpy as np
import pandas as pd

from firmfit import trainer
from firmfit.trainer.heads.calibration import Calibration
from firmfit.trainer.heads.labels import Labels
from firmfit.trainer.heads.threshold import ThresholdHead
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.front_end import FrontEnd, feature_input
from firmfit.trainer.signals.streams import Channel, Stream

HEAD = ThresholdHead(
    labels=Labels(target="event", negatives=[0], positives=[1]),
    threshold=0,
    calibration=Calibration(slope=1, offset=0),
)


def _linear(name, high, middle):
    """Its score is a tenth of how far its one input lies above `middle`."""
    model = trainer.from_coefficients(
        pd.DataFrame({name: [0, high]}), {name: 0.1}, -middle / 10, logistic=True
    )
    return model.model_copy(update={"head": HEAD})


def row_model(rule=None, refractory=None):
    """Positive where the level is above 50."""
    model = _linear("level", 100, 50)
    return trainer.tune(model, alarm=rule, refractory=refractory).model if rule else model


def level_model(rule):
    """Positive where a sample of the window is high."""
    front_end = FrontEnd(
        channels=[Channel(name="level", type="int16", low=0, high=100)],
        rate=2,
        window=4,
        hop=2,
        features=[Feature(pool="most", stream=Stream(channels=[0]))],
    )
    low, high = front_end.windows([np.array([[0], [1], [0], [1], [0], [100]])]).features[:, 0].tolist()
    input = feature_input("highest", front_end.features[0].top(front_end.scaling))
    model = _linear("highest", input.high, (low + high) / 2)
    model = model.model_copy(
        update={"front_end": front_end, "inputs": (input,), "source_columns": ("level",)}
    )
    return trainer.tune(model, alarm=rule).model


def _events(labels):
    return [{"E": 1, ".": 0, " ": None}[mark] for mark in labels]


def rows(results, labels):
    """+ is a positive result, - a negative one and ? none. E is an event, and a space has no label."""
    return pd.DataFrame(
        {"level": [{"+": 90, "-": 10, "?": None}[mark] for mark in results], "event": _events(labels)}
    )


def samples(signal, labels):
    """+ is a high sample and - a low one. = is stuck, and _ is missing."""
    levels = [{"+": 100, "-": at % 2, "=": 5, "_": None}[mark] for at, mark in enumerate(signal)]
    return pd.DataFrame({"level": levels, "event": _events(labels)})
