"""An integer curve, worked by hand."""

import numpy as np

from firmfit.trainer.inputs.input import NO_POSITION
from firmfit.trainer.scorers.curves.term import IntegerCurve
from firmfit.trainer.scorers.segment import Segment


def test_a_curve_gives_many_records_what_it_gives_each():
    """For many, it is first worked out at every position."""
    segments = [Segment(length=2, slope=10), Segment(length=1, slope=0), Segment.fine(3, -2.5)]
    curve = IntegerCurve(start=7, segments=segments, missing=-4)
    positions, by_hand = [NO_POSITION, 0, 1, 2, 3, 4, 5, 6], [-4, 7, 17, 27, 27, 24, 22, 19]
    assert curve(np.array(positions)).tolist() == by_hand
    assert [curve(np.array([position]))[0] for position in positions] == by_hand
