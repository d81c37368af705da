"""What inferred ranges flag on rows that they have not seen: real values, and the same from a faulty source."""

from collections.abc import Callable

import numpy as np

from firmfit.trainer import Flag
from firmfit.trainer.support.arrays import Floats

from .tables import accuracy_set, markdown, splits

_FAULTS: dict[str, Callable[[Floats], Floats]] = {
    "a sensor that reads 0": lambda values: values * 0,
    "a unit 18 times larger": lambda values: values / 18,
    "a unit 18 times smaller": lambda values: values * 18,
}


def _shares(name: str) -> list[float]:
    """Of records with any value out of range. Then, for each fault, of the values of positive columns."""
    real, faulty = [], []
    for training, test in splits(name):
        inputs = [feature.input for feature in training.clean().features]
        numbers = [pair for pair in zip(inputs, test.values, strict=True) if not pair[0].categories]
        real.append(
            np.any([input.screen(values)[1] == Flag.OUT_OF_RANGE for input, values in numbers], axis=0)
        )
        for input, values in numbers:
            measured = values[~np.isnan(values)]
            if measured.min() > 0:
                faulty.append([input.screen(fault(measured))[1] != 0 for fault in _FAULTS.values()])
    return [np.concatenate(real).mean(), *np.hstack(faulty).mean(axis=1)]


def ranges() -> dict[str, str]:
    rows = [(name, *(f"{share:.1%}" for share in _shares(name))) for name in accuracy_set()]
    return {"ranges": markdown(["flagged", "real records", *_FAULTS], rows)}
