"""Signal models that can be worked by hand: their one feature is the highest `level` of 4 samples, every 2."""

import numpy as np
import pandas as pd

from firmfit.trainer.heads.labels import Labels
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.softmax import Softmax
from firmfit.trainer.heads.threshold import ThresholdHead
from firmfit.trainer.heads.value import Quantity, ValueHead
from firmfit.trainer.scorers import CurvesPerClass, SumOfCurves
from firmfit.trainer.scorers.curves.term import Curve
from firmfit.trainer.signals.features import Feature
from firmfit.trainer.signals.front_end import FrontEnd
from firmfit.trainer.signals.streams import Channel, Stream
from random_front_ends import signal_model

TOP = 4095
FRONT_END = FrontEnd(
    channels=[Channel(name="level", type="int16", low=0, high=TOP)],
    rate=10,
    window=4,
    hop=2,
    features=[Feature(pool="most", stream=Stream(channels=(0,)))],
)


def _line(slope, bias):
    return SumOfCurves(bias=bias, terms=[Curve(knots=[0, TOP], values=[0, slope * TOP], missing=0)])


def _model(scorer, head):
    return signal_model(FRONT_END, 0, lambda random, inputs: (scorer, head))


def two_classes():
    """It says "high" above 1000."""
    labels = Labels(target="state", negatives=["low"], positives=["high"])
    return _model(_line(1 / 1024, 0), ThresholdHead(labels=labels, threshold=1000.5 / 1024, calibration=None))


def three_classes():
    """It says "mid" from 1000 to 2000."""
    classes = Classes(target="state", names=["low", "mid", "high"])
    scorer = CurvesPerClass(sums=[_line(0, 0), _line(0.001, -1), _line(0.002, -3)])
    return _model(scorer, LargestHead(classes=classes, calibration=Softmax(slope=1, offsets=[0, 0, 0])))


def regression():
    """It gives an eighth of the level."""
    return _model(_line(1 / 8, 0), ValueHead(quantity=Quantity(target="state", unit="mg", exponent=-3)))


def recording(*stretches, **columns):
    """Synthetic samples. Each stretch is a level, which every other sample misses by 1, a state and a length."""
    levels, states, lengths = zip(*stretches, strict=True)
    level = np.repeat(levels, lengths) - np.arange(sum(lengths)) % 2
    return pd.DataFrame(columns | {"level": level, "state": pd.Series(states).repeat(lengths).to_numpy()})
