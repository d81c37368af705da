"""Minimising a convex function whose Hessian is too large to form, by L-BFGS from a guess at its inverse."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...support.arrays import Floats

_MEMORY = 10  # steps
_MOST_HALVINGS = 30


class _Step(NamedTuple):
    move: Floats
    turn: Floats  # how the gradient changed along it
    curvature: float  # their product


def quasi_newton(
    function: Callable[[Floats], tuple[float, Floats]],
    guess: Callable[[Floats], Floats],
    start: Floats,
    tolerance: float,
    most_steps: int,
) -> tuple[Floats, bool]:
    """Where it stopped, and whether the next step promised a fall below `tolerance` there.

    `function` gives a value and its gradient. `guess` multiplies by roughly the inverse Hessian.
    """
    point, (value, gradient) = start, function(start)
    steps: deque[_Step] = deque(maxlen=_MEMORY)
    for _ in range(most_steps):
        move = -_divide_by_hessian(gradient, steps, guess)
        if -np.vdot(gradient, move) < 2 * tolerance:
            return point, True
        for _ in range(_MOST_HALVINGS):
            next_value, next_gradient = function(point + move)
            if next_value < value:
                break
            move /= 2
        else:
            return point, True
        turn = next_gradient - gradient
        if (curvature := float(np.vdot(move, turn))) > 0:
            steps.append(_Step(move, turn, curvature))
        point, value, gradient = point + move, next_value, next_gradient
    return point, False


def _divide_by_hessian(gradient: Floats, steps: Sequence[_Step], guess: Callable[[Floats], Floats]) -> Floats:
    """The two-loop recursion, which corrects the guess by the curvature along the latest steps."""
    rest, shares = gradient.copy(), []
    for step in reversed(steps):
        shares.append(np.vdot(step.move, rest) / step.curvature)
        rest -= shares[-1] * step.turn
    result = guess(rest)
    for step, share in zip(steps, reversed(shares), strict=True):
        result += (share - np.vdot(step.turn, result) / step.curvature) * step.move
    return result
