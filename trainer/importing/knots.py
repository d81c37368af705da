"""Choosing few of a curve's points, such that the straight lines between them stay close to all the others."""

import numpy as np

from ..support.arrays import Floats, Ints


def polyline(knots: Floats, heights: Floats, values: Floats) -> Floats:
    """A row per value, and a column for each column of `heights`."""
    return np.column_stack([np.interp(values, knots, own) for own in heights.T])


def choose_knots(values: Floats, curves: Floats, allowed: Floats, most: int) -> Ints | None:
    """Which rows of `curves` to keep, given the error that is allowed at each. None if it takes over `most`."""

    def is_close(first: int, last: int) -> bool:
        inner = slice(first + 1, last)
        along = (values[inner] - values[first]) / (values[last] - values[first])
        errors = curves[first] + along[:, np.newaxis] * (curves[last] - curves[first]) - curves[inner]
        return bool((np.abs(errors) <= allowed[inner, np.newaxis]).all())

    knots, end = [0], len(values) - 1
    while (first := knots[-1]) < end:
        if len(knots) == most:
            return None
        # Double the line until it strays, and then halve the way back.
        good, bad = first + 1, first + 2
        while good < end and is_close(first, bad := min(bad, end)):
            good, bad = bad, 2 * bad - first
        while good < end and bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if is_close(first, middle) else (good, middle)
        knots.append(good)
    return np.array(knots)
