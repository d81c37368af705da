"""A synthetic signal model of which an Uno holds one scorer, but not two."""

import numpy as np

from firmfit.trainer.scorers import CurvesPerClass, SumOfCurves
from firmfit.trainer.scorers.curves.term import Curve
from random_front_ends import signal_model
from typical_front_ends import MOST, activity_model


def bent_model(features=24, knots=4):
    """Six classes, each a curve with so many knots in every feature."""
    lines = activity_model(MOST[:features])

    def curve(random, input):
        places = np.linspace(*input.bounds, knots).round()
        return Curve(knots=places, values=random.normal(0, 1, knots), missing=0)

    def curves(random, inputs):
        sums = [SumOfCurves(bias=0, terms=[curve(random, input) for input in inputs]) for _ in range(6)]
        return CurvesPerClass(sums=sums), lines.head

    return signal_model(lines.front_end, 0, curves)
