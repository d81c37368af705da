"""A peer: the FFT bands of bands.h, and emlearn's network."""

from pathlib import Path

import emlearn
import numpy as np
from emlearn.net import c_generate_net_loadable
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from firmfit.trainer.support.arrays import Floats, Ints

from ..peers import float_table
from .sets import Entrant, Samples, SignalSet, defines, peer

_BANDS = 12
_HIDDEN = (20, 10)
_UNIT = 1024  # counts, of the mean and the extremes. emlearn prints six decimals, so no weight may be tiny.


def _length(window: int) -> int:
    """emlearn's FFT takes a power of two."""
    return 1 << (window.bit_length() - 1)


def _edges(length: int) -> Ints:
    """The bands widen geometrically, and each has at least one bin."""
    steps = np.arange(_BANDS + 1)
    return np.rint(np.geomspace(1, length // 2 + 1 - _BANDS, _BANDS + 1)).astype(np.int64) + steps


def _bands(windows: Samples) -> Floats:
    length = _length(windows.shape[1])
    newest = windows[:, -length:]
    energies = np.add.reduceat(np.abs(np.fft.rfft(newest, axis=1)) ** 2, _edges(length)[:-1], axis=1)
    levels = np.stack([newest.mean(axis=1), newest.min(axis=1), newest.max(axis=1)], axis=1) / _UNIT
    by_channel = np.concatenate([levels, np.log(length + energies)], axis=1).swapaxes(1, 2)
    return by_channel.reshape(len(windows), -1)


def _tables(length: int) -> str:
    angles = 2 * np.pi * np.arange(length // 2) / length
    edges = f"static const uint16_t edges[] = {{{', '.join(map(str, _edges(length)))}}};"
    return "\n".join([float_table("sines", np.sin(angles)), float_table("cosines", np.cos(angles)), edges])


def _network(fitted: MLPClassifier, scaler: StandardScaler) -> str:
    """The scaling costs nothing, since the first layer takes it in."""
    first = fitted.coefs_[0] / scaler.scale_[:, np.newaxis]
    weights = [first, *fitted.coefs_[1:]]
    biases = [fitted.intercepts_[0] - scaler.mean_ @ first, *fitted.intercepts_[1:]]
    activations = [fitted.activation] * len(_HIDDEN) + [fitted.out_activation_]
    return str(c_generate_net_loadable(activations, weights, biases, "network"))


def network_entrant(signals: SignalSet) -> Entrant:
    training, truth = _bands(signals.training.windows), signals.training.truth
    scaler = StandardScaler().fit(training)
    fitted = MLPClassifier(_HIDDEN, early_stopping=True, random_state=0)
    fitted.fit(scaler.transform(training), truth, sample_weight=compute_sample_weight("balanced", truth))

    def labels(windows: Samples) -> Ints:
        return np.asarray(fitted.predict(scaler.transform(_bands(windows))))

    length = _length(signals.window)
    source = (
        _network(fitted, scaler) + _tables(length) + defines(signals, BANDS=_BANDS, UNIT=_UNIT, LENGTH=length)
    )
    source += Path(__file__).with_suffix(".h").read_text("utf-8")
    name = f"FFT bands, {'-'.join(map(str, _HIDDEN))} network"
    return peer(signals, name, source, labels, options=(f"-I{emlearn.includedir}",))
