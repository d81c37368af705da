"""A peer: the integer statistics of statistics.h, and emlearn's forest."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import emlearn
import numpy as np

from firmfit.trainer.learning.strides import pace_of, strides_for
from firmfit.trainer.signals.pace import Pace
from firmfit.trainer.support.arrays import Ints

from ..harness import Predictor
from ..peers import forest, hard_votes, inline_forest, loadable
from .sets import Entrant, Samples, SignalSet, defines, peer, stride_words

_FORESTS = [(3, 4), (10, 8)]  # trees and depth
_PER_CHANNEL = 5  # statistics
_LITTLE_ACCURACY = 0.01


def _window_bits(window: int) -> int:
    return (window - 1).bit_length()


def _statistics(whole: Samples, pace: Pace) -> Ints:
    windows = pace.by_hop(whole.reshape(-1, whole.shape[2])).reshape(len(whole), -1, whole.shape[2])
    length = windows.shape[1]
    bits = _window_bits(length)
    sums = windows.sum(axis=1, dtype=np.int64)
    squares = np.einsum("wsc,wsc->wc", windows, windows, dtype=np.int64)
    variances = (squares * length - sums**2) >> (2 * bits)
    each = [sums, variances, windows.min(axis=1), windows.max(axis=1), squares >> bits]
    return np.stack(each, axis=2).reshape(len(windows), -1)


def _with_whole_thresholds(fitted: Any, drops: Ints, above: float) -> Any:
    """For statistics that have lost so many low bits.

    scikit-learn goes left up to a threshold. emlearn drops its fraction, and goes left below it, so it needs
    them 1 `above`.
    """
    whole = deepcopy(fitted)
    for tree in (each.tree_ for each in whole.estimators_):
        tree.threshold[:] = np.floor(tree.threshold / 2 ** drops[tree.feature]) + above
    return whole


def _mask(channels: Ints) -> int:
    return sum(1 << int(channel) for channel in channels)


def _wide_channels(signals: SignalSet, read: int) -> int:
    """The engineer knows the sensor's range, which here is that of all the samples."""
    windows = np.concatenate([signals.training.windows, signals.test.windows])
    largest = np.maximum(windows.max(axis=(0, 1)), -windows.min(axis=(0, 1)).astype(np.int64))
    return _mask(np.flatnonzero(largest**2 * read >= 2**32))


def _used_channels(fitted: Any) -> int:
    splits = np.concatenate([tree.tree_.feature for tree in fitted.estimators_])
    return _mask(np.unique(splits[splits >= 0] // _PER_CHANNEL))


def _fitted(signals: SignalSet, trees: int, depth: int, stride: int) -> Any:
    statistics = _statistics(signals.training.windows, pace_of(signals.training.study, stride))
    return forest(trees, depth).set_params(class_weight="balanced").fit(statistics, signals.training.truth)


def _labels(fitted: Any, pace: Pace, windows: Samples) -> Ints:
    return hard_votes(fitted, _statistics(windows, pace))


def _after_forest(signals: SignalSet, fitted: Any, pace: Pace, type: str, drops: Ints) -> str:
    """The C that makes the statistics, and calls the forest."""
    macros = defines(
        signals,
        STRIDE=pace.stride,
        FIRST_READ=pace.first_read,
        READ=pace.thinned.hop,
        WINDOW_BITS=_window_bits(pace.thinned.window),
        WIDE_CHANNELS=_wide_channels(signals, pace.thinned.hop),
        USED_CHANNELS=_used_channels(fitted),
        SUM_DROP=drops[0],
        SQUARE_DROP=drops[1],
    )
    return f"{macros}#define FEATURE {type}\n{Path(__file__).with_suffix('.h').read_text('utf-8')}"


def _as_tables(signals: SignalSet, fitted: Any, pace: Pace) -> Predictor:
    """emlearn's smaller form takes only 16 bits. It is given the accuracy of the other, which it may lack."""
    drops = np.resize([_window_bits(pace.thinned.window), 16, 0, 0, 16], fitted.n_features_in_)
    source = loadable(_with_whole_thresholds(fitted, drops, 1), "forest", dtype="int16_t")
    source += _after_forest(signals, fitted, pace, "int16_t", drops)
    statistics = _statistics(signals.stream_windows, pace) >> drops
    labels = hard_votes(_with_whole_thresholds(fitted, drops, 0), statistics)
    return signals.predictor(source, signals.stream.tobytes(), labels, (f"-I{emlearn.includedir}",))


def _forest_entrant(signals: SignalSet, trees: int, depth: int, stride: int) -> Entrant:
    fitted, pace = _fitted(signals, trees, depth, stride), pace_of(signals.training.study, stride)
    drops = np.zeros(fitted.n_features_in_, dtype=np.int64)
    source = inline_forest(_with_whole_thresholds(fitted, drops, 1), "int32_t")
    source += _after_forest(signals, fitted, pace, "int32_t", drops)
    name = f"statistics, {trees} x depth {depth}{stride_words(stride)}"
    inline = peer(signals, name, source, partial(_labels, fitted, pace))
    return replace(inline, predictor=replace(inline.predictor, compact=_as_tables(signals, fitted, pace)))


def _longest_stride(signals: SignalSet, trees: int, depth: int) -> int:
    """That costs the forest little accuracy on the test subjects."""
    accuracies = {}
    for stride in strides_for(signals.training.study, None):
        fitted, pace = _fitted(signals, trees, depth, stride), pace_of(signals.training.study, stride)
        accuracies[stride] = signals.accuracy(_labels(fitted, pace, signals.test.windows))
    return max(stride for stride, own in accuracies.items() if own >= accuracies[1] - _LITTLE_ACCURACY)


def forest_entrants(signals: SignalSet) -> list[Entrant]:
    """They read every sample."""
    return [_forest_entrant(signals, trees, depth, 1) for trees, depth in _FORESTS]


def striding_entrants(signals: SignalSet) -> list[Entrant]:
    """The same forests, if their engineer finds a stride as `train` does."""
    return [_forest_entrant(signals, *shape, _longest_stride(signals, *shape)) for shape in _FORESTS]
