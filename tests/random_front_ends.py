"""Seeded random front ends that mix every kind of channel, stream and pool, and samples to drive them with."""

import numpy as np

from firmfit.trainer.inputs.input import narrowest_type
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.model import Model
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.front_end import FrontEnd, feature_input
from firmfit.trainer.signals.pace import Pace
from firmfit.trainer.signals.streams import MOST_AXIS, Channel, Stream
from firmfit.trainer.signals.tallies import OF_BEATS, OF_LEVELS, Detector
from firmfit.trainer.signals.words import feature_names
from random_models import HEADS, SCORERS

RANGES = [(-2000, 3000), (-32766, 32766), (0, 9), (200, 60000), (-(2**23), 2**23 - 1), (10**6, 10**9)]
WINDOWS = [(8, 8), (12, 3), (6, 1), (64, 32), (70, 35), (120, 40), (100, 100)]  # and their hops
POOLS = [*OF_LEVELS, "range", "size", "peak", "exceeding", "below", "differing", *OF_BEATS]


def _stream(random, channels, signed):
    axes = [index for index, channel in enumerate(channels) if channel.largest <= MOST_AXIS]
    is_magnitude = len(axes) >= 3 and random.random() < 0.3
    return Stream(
        channels=axes[:3] if is_magnitude else [int(random.integers(len(channels)))],
        smoothing=random.choice([1, 2, 9], random.integers(3)).tolist(),
        highpass=int(random.choice([0, 1, 2, 9])) if signed else None,
    )


def _feature(random, channels, window, pool):
    stream, parts = _stream(random, channels, pool not in (*OF_LEVELS, "range")), {}
    if pool == "differing":
        other = stream if random.random() < 0.5 else _stream(random, channels, True)
        parts = {"other": other, "lag": int(random.choice([0, 1, 5, 31]))}
    elif pool == "exceeding":
        parts = {"threshold": int(random.choice([0, 3, 500]))}
    elif pool in OF_BEATS:
        parts = {
            "detector": Detector(
                decay=int(random.choice([2, 5])), rest=int(random.integers(1, min(window, 9)))
            )
        }
    return Feature(pool=pool, stream=stream, **parts)


def random_front_end(seed, pools=POOLS, stride=1):
    """It has a feature for each of the pools."""
    random = np.random.default_rng(seed)
    window, hop = WINDOWS[seed % len(WINDOWS)]
    channels = []
    for index in range(random.integers(1, 6)):
        low, high = RANGES[random.choice(len(RANGES), p=[0.3, 0.3, 0.1, 0.1, 0.1, 0.1])]
        may_stick = bool(random.random() < 0.5)
        channels.append(
            Channel(name=f"c{index}", type=narrowest_type(low, high), low=low, high=high, may_stick=may_stick)
        )
    read = Pace(None, window, hop, stride).thinned.window
    features = [_feature(random, channels, read, pool) for pool in pools]
    return FrontEnd(channels=channels, rate=50, window=window, hop=hop, stride=stride, features=features)


def _anywhere(random, inputs):
    return [input.decode(random.integers(input.span + 1, size=200)) for input in inputs]


def signal_model(front_end, seed, scorer_and_head):
    """`scorer_and_head(random, inputs)` gives those two."""
    random = np.random.default_rng(seed)
    names = feature_names(front_end.features, front_end.channels)
    tops = [feature.top(front_end.scaling) for feature in front_end.features]
    inputs = list(map(feature_input, names, tops))
    fitted = FloatModel(inputs, *scorer_and_head(random, inputs), names)
    model = quantise(
        fitted, _anywhere(random, inputs), name="random", columns=[], origin=Origin(method="random")
    )
    return Model(**{name: getattr(model, name) for name in Model.model_fields} | {"front_end": front_end})


def random_signal_model(seed, shape="curves", pools=POOLS):
    """The shape is one of `random_models.SHAPES`."""
    shape, _, head = shape.partition("-")

    def scorer_and_head(random, inputs):
        scorer = SCORERS[shape](random, inputs, int(random.integers(3, 6)) if head == "classes" else 1)
        return scorer, HEADS[head](random, scorer.score(_anywhere(random, inputs)))

    return signal_model(random_front_end(seed, pools), seed, scorer_and_head)


def hard_samples(front_end, seed, stretches=8):
    """Each channel is by turns full-scale, alternating, constant, spiky, random in range, or any bit pattern."""
    random, length = np.random.default_rng(seed), 2 * front_end.window + 3
    columns = []
    for channel in front_end.channels:
        limits, middle = np.iinfo(channel.type), (channel.low + channel.high) // 2
        kinds = [
            np.full(length, random.choice([limits.min, limits.max])),
            np.resize([limits.min, limits.max], length),
            np.resize([channel.high, channel.low], length),
            np.full(length, middle),
            np.where(random.random(length) < 0.1, channel.high, middle),
            random.integers(channel.low, channel.high + 1, length),
            middle + random.integers(-3, 4, length),
            random.integers(limits.min, limits.max + 1, length),
        ]
        columns.append(np.concatenate([kinds[at % len(kinds)] for at in random.permutation(stretches)]))
    return np.array(columns).T
