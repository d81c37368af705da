"""A peer: the integer statistics of statistics.h, and emlearn's inline forest."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from firmfit.trainer.support.arrays import Ints

from ..peers import forest, hard_votes, inline_forest
from .sets import Entrant, Samples, SignalSet, defines, peer

_FORESTS = [(3, 4), (10, 8)]  # trees and depth
_PER_CHANNEL = 5  # statistics


def _window_bits(window: int) -> int:
    return (window - 1).bit_length()


def _statistics(windows: Samples) -> Ints:
    length = windows.shape[1]
    bits = _window_bits(length)
    sums = windows.sum(axis=1, dtype=np.int64)
    squares = np.einsum("wsc,wsc->wc", windows, windows, dtype=np.int64)
    variances = (squares * length - sums**2) >> (2 * bits)
    each = [sums, variances, windows.min(axis=1), windows.max(axis=1), squares >> bits]
    return np.stack(each, axis=2).reshape(len(windows), -1)


def _with_whole_thresholds(fitted: Any) -> Any:
    """scikit-learn goes left up to a threshold. emlearn drops its fraction, and goes left below it."""
    whole = deepcopy(fitted)
    for tree in whole.estimators_:
        tree.tree_.threshold[:] = np.floor(tree.tree_.threshold) + 1
    return whole


def _mask(channels: Ints) -> int:
    return sum(1 << int(channel) for channel in channels)


def _wide_channels(signals: SignalSet) -> int:
    """The engineer knows the sensor's range, which here is that of all the samples."""
    windows = np.concatenate([signals.training.windows, signals.test.windows])
    largest = np.maximum(windows.max(axis=(0, 1)), -windows.min(axis=(0, 1)).astype(np.int64))
    return _mask(np.flatnonzero(largest**2 * signals.hop >= 2**32))


def _used_channels(fitted: Any) -> int:
    splits = np.concatenate([tree.tree_.feature for tree in fitted.estimators_])
    return _mask(np.unique(splits[splits >= 0] // _PER_CHANNEL))


def _forest_entrant(signals: SignalSet, trees: int, depth: int) -> Entrant:
    fitted = forest(trees, depth).set_params(class_weight="balanced")
    fitted.fit(_statistics(signals.training.windows), signals.training.truth)
    source = inline_forest(_with_whole_thresholds(fitted), "int32_t")
    source += defines(
        signals,
        WINDOW_BITS=_window_bits(signals.window),
        WIDE_CHANNELS=_wide_channels(signals),
        USED_CHANNELS=_used_channels(fitted),
    )
    source += Path(__file__).with_suffix(".h").read_text("utf-8")
    name = f"statistics, {trees} x depth {depth}"
    return peer(signals, name, source, lambda windows: hard_votes(fitted, _statistics(windows)))


def forest_entrants(signals: SignalSet) -> list[Entrant]:
    return [_forest_entrant(signals, trees, depth) for trees, depth in _FORESTS]
