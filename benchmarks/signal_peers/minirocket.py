"""A peer for accuracy alone: aeon's MiniRocket, which has no C."""

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from firmfit.trainer.data.folds import some_of_each

from .sets import Samples, SignalSet

_KERNELS = 2_520
_MOST_FITTED = 8_000  # windows, as many as our features are selected on


def _by_channel(windows: Samples) -> NDArray[np.float32]:
    return np.ascontiguousarray(windows.swapaxes(1, 2), np.float32)


def minirocket_accuracy(signals: SignalSet) -> float:
    training = signals.training
    rows = some_of_each(training.truth, _MOST_FITTED, 0)
    model = make_pipeline(
        MiniRocket(n_kernels=_KERNELS, random_state=0),
        StandardScaler(with_mean=False),
        RidgeClassifierCV(alphas=np.logspace(-3, 3, 10), class_weight="balanced"),
    )
    model.fit(_by_channel(training.windows[rows]), training.truth[rows])
    return signals.accuracy(model.predict(_by_channel(signals.test.windows)))
