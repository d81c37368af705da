"""Signal models of the sizes that training gives, with made-up weights."""

import numpy as np

from firmfit.trainer.heads.labels import labels_of_classes
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.softmax import Softmax
from firmfit.trainer.heads.threshold import ThresholdHead
from firmfit.trainer.scorers import CurvesPerClass, SumOfCurves
from firmfit.trainer.scorers.curves.term import Curve
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.front_end import FrontEnd
from firmfit.trainer.signals.streams import Channel, Stream
from firmfit.trainer.signals.tallies import Detector
from random_front_ends import signal_model

AXES = ["acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z"]
ACTIVITIES = ["laying", "sitting", "standing", "walking", "downstairs", "upstairs"]
X, Y, Z, TURN, MAGNITUDE = (0,), (1,), (2,), (3,), (0, 1, 2)


def feature(pool, channels, *shifts, other=None, **parts):
    """Of a swing, the last of the `shifts` is the high-pass's. `other` is a tuple of channels and shifts too."""

    def swing(channels, *shifts):
        return Stream(channels=channels, smoothing=shifts[:-1], highpass=shifts[-1])

    if pool in ("total", "least", "most", "range"):
        return Feature(pool=pool, stream=Stream(channels=channels, smoothing=shifts))
    if pool == "differing":
        parts["other"] = swing(*(other or (channels, *shifts)))
    return Feature(pool=pool, stream=swing(channels, *shifts), **parts)


FEW = [
    feature("total", X),
    feature("size", X, 2),
    feature("below", X, 2),
    feature("differing", X, 2, lag=4),
    feature("total", Y),
    feature("differing", X, 2, other=(Y, 3)),
]
MORE = [
    *FEW,
    feature("size", X, 2, 1),
    feature("peak", X, 2, 1),
    feature("size", X, 0),
    feature("size", Y, 3),
    feature("differing", Y, 3, 1, lag=1),
    feature("total", Z),
    feature("size", Z, 1),
    feature("range", Z, 1),
    feature("differing", Z, 4, other=(X, 2), lag=2),
    feature("size", TURN, 3),
    feature("below", TURN, 3, 2),
    feature("size", MAGNITUDE, 2),
    feature("differing", MAGNITUDE, 2, 2, lag=8),
    feature("exceeding", MAGNITUDE, 2, 2, 1, threshold=5000),
]
MOST = [
    *MORE,
    *(feature("size", source, 4) for source in (X, Y, Z, TURN)),
    *(feature("differing", source, 4, lag=3) for source in (X, Y, Z, TURN)),
    *(feature("most", source, 4) for source in (X, Y, Z, TURN)),
]
_HEART = {"detector": Detector(decay=8, rest=40)}
BEATS = [feature(pool, X, 2, **_HEART) for pool in ("beats", "longest", "change")] + [feature("size", X, 2)]


def _lines(random, inputs, weight=1):
    rises = weight * random.normal(0, 20, len(inputs))
    terms = [
        Curve(knots=input.bounds, values=[-rise / 2, rise / 2], missing=0)
        for input, rise in zip(inputs, rises, strict=True)
    ]
    return SumOfCurves(bias=0, terms=terms)


def _six_classes(random, inputs):
    sums = [_lines(random, inputs, 0), *(_lines(random, inputs) for _ in ACTIVITIES[1:])]
    calibration = Softmax(slope=1, offsets=np.zeros(len(ACTIVITIES)))
    return CurvesPerClass(sums=sums), LargestHead(classes=Classes(names=ACTIVITIES), calibration=calibration)


def lines_and_threshold(random, inputs):
    return _lines(random, inputs), ThresholdHead(
        labels=labels_of_classes([0, 1]), threshold=0.1, calibration=None
    )


def activity_model(features, window=128, hop=64, stride=1):
    """Six classes, each a straight line in every feature."""
    count = 1 + max(index for f in features for s in f.tallies[0].streams for index in s.channels)
    channels = [Channel(name=name, type="int16", low=-3900, high=4100, exponent=-3) for name in AXES[:count]]
    front_end = FrontEnd(channels=channels, rate=50, window=window, hop=hop, stride=stride, features=features)
    return signal_model(front_end, 0, _six_classes)


def rhythm_model(features=BEATS):
    channels = [Channel(name="iegm", type="int16", low=-20000, high=21000)]
    front_end = FrontEnd(channels=channels, rate=250, window=1250, hop=1250, features=features)
    return signal_model(front_end, 0, lines_and_threshold)


def edge_model():
    """The widest channels whose filters fit an AVR's int, those one step wider, and every part of a shift."""
    spans = [2**14 - 1, 2**14, 2**15 - 1, 2**15]
    channels = [
        Channel(name=f"c{span}", type="int16", low=-(span // 2), high=span - span // 2) for span in spans
    ]
    channels.append(Channel(name="whole", type="uint16", low=1, high=2**16 - 3))
    features = [feature("size", (1, 2, 3), 9), feature("range", (4,))]
    for index, (shift, lag) in enumerate([(2, 3), (2, 13), (1, 22), (1, 31)]):
        features += [feature(pool, (index,), shift) for pool in ("range", "peak")]
        features.append(feature("exceeding", (index,), 0, threshold=spans[index] - 1))
        features.append(feature("differing", (index,), shift, lag=lag))
    front_end = FrontEnd(channels=channels, rate=None, window=40, hop=40, features=features)
    return signal_model(front_end, 0, lines_and_threshold)
