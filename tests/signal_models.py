"""Small signal models with known features, and synthetic recordings for them."""

import numpy as np
import pandas as pd

from firmfit.codegen.header import header
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.front_end import FrontEnd
from firmfit.trainer.signals.streams import Channel, Stream
from firmfit.trainer.signals.tallies import Detector
from random_front_ends import signal_model
from random_models import HEADS, SCORERS


def _with_scorer(front_end, head):
    def curves(random, inputs):
        scorer = SCORERS["curves"](random, inputs, 3 if head == "classes" else 1)
        middles = [np.array([input.high / 2]) for input in inputs]
        return scorer, HEADS[head](random, scorer.score(middles))

    return signal_model(front_end, 0, curves)


def walker(head="", window=24, hop=8):
    """A 32-bit field beside two of 16, so that a sample has padding on some CPUs and none on others."""
    channels = [
        Channel(name="acc", type="int16", low=-2000, high=2000, exponent=-3, unit="g"),
        Channel(name="light", type="int32", low=0, high=2**23),
        Channel(name="gyro", type="uint16", low=200, high=60000),
    ]
    swing, turning = Stream(channels=[0], highpass=2), Stream(channels=[2], smoothing=[1], highpass=1)
    features = [
        Feature(pool="size", stream=swing),
        Feature(pool="range", stream=Stream(channels=[1])),
        Feature(pool="differing", stream=swing, other=turning, lag=1),
        Feature(pool="beats", stream=turning, detector=Detector(decay=3, rest=3)),
    ]
    front_end = FrontEnd(channels=channels, rate=50, window=window, hop=hop, features=features)
    return _with_scorer(front_end, head)


def many_channels(count):
    """Each has a feature, so that a sample and a window's features are both long."""
    channels = [Channel(name=f"c{index}", type="int16", low=-99, high=99) for index in range(count)]
    features = [Feature(pool="most", stream=Stream(channels=[index])) for index in range(count)]
    return _with_scorer(FrontEnd(channels=channels, rate=None, window=4, hop=2, features=features), "")


def random_run(model, samples, seed=0):
    random = np.random.default_rng(seed)
    return np.column_stack([random.integers(c.low, c.high + 1, samples) for c in model.front_end.channels])


def recordings(model, lengths):
    """A long table of recordings that are called r0, r1 and so on, and their runs."""
    runs = [random_run(model, length, seed) for seed, length in enumerate(lengths)]
    fields = np.concatenate(runs)
    columns = {c.name: c.value_at(fields[:, at] - c.low) for at, c in enumerate(model.front_end.channels)}
    names = np.repeat([f"r{index}" for index in range(len(runs))], lengths)
    return pd.DataFrame({"recording": names, **columns}), runs


def with_other_push(model, body):
    """The model's header, in which a function with that body stands in for push. It may call the real one."""
    return f"""{header(model)}
static unsigned other_push(random_state_t *state, const random_sample_t *samples, unsigned count,
                           random_result_t *result)
{{
    {body}
}}
#define random_push other_push
"""
