"""What the unrolled kernel takes on a Cortex-M0, fitted to compiled models of 3 to 64 classes.

`curves` is per input. An input with few distinct values has fewer segments than planned, and takes less.
"""

import math

# Bytes
_FIXED = 100
_PER_CLASS = 68  # its start, and its part in finding the winner
_PER_INPUT = 10
_PER_CURVE = 21  # its code, and its rises for flagged values
_PER_SEGMENT = 16  # of the search
_PER_CELL = 5  # one curve's slope and offset in one segment

# Instructions
_RANKING = 16  # per class
_CHECKING = 4  # per input
_HALVING = 6  # per step of the search
_LINE = 3.2  # per curve
_BENT = 4.5  # per curve that reads a table


def flash(inputs: int, segments: int, curves: int, classes: int) -> float:
    per_input = _PER_INPUT + _PER_CURVE * curves
    if segments > 1:
        per_input += segments * (_PER_SEGMENT + _PER_CELL * curves)
    return _FIXED + _PER_CLASS * classes + inputs * per_input


def instructions(inputs: int, segments: int, curves: int, classes: int) -> float:
    per_curve = _BENT if segments > 1 else _LINE
    return _RANKING * classes + inputs * (_CHECKING + _HALVING * math.log2(segments) + per_curve * curves)
