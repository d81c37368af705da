"""Synthetic recordings of an accelerometer on a belt, in the form of SisFall's. No person wore it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_RATE, _COUNTS_PER_G = 50, 256
_SECONDS = np.arange(15 * _RATE) / _RATE  # of one recording
_UPRIGHT = np.array([0.0, -1.0, 0.0])  # gravity, in g
_NOISE = 0.02  # g
# Per activity: steps a second, and their strength in g.
_GAITS = {"standing": (0.3, 0.01), "walking": (1.8, 0.25), "jogging": (2.7, 0.8)}
_ACTIVITIES = [*_GAITS, "sitting down", "falling"]


def _pulse(at: float, width: float) -> NDArray[np.float64]:
    return np.exp(-(((_SECONDS - at) / width) ** 2))


def _recording(random: np.random.Generator, activity: str) -> pd.DataFrame:
    rhythm, strength = np.array(_GAITS.get(activity, _GAITS["walking"])) * random.uniform(0.8, 1.2, 2)
    steps = strength * np.sin(2 * np.pi * rhythm * _SECONDS[:, np.newaxis] + random.uniform(0, 2 * np.pi, 3))
    felt = _UPRIGHT + random.normal(0, 0.1, 3) + steps
    impact = random.uniform(6, 9)
    if activity == "sitting down":
        felt[impact < _SECONDS] = _UPRIGHT + random.normal(0, 0.2, 3)
        felt += np.outer(_pulse(impact, 0.15), random.uniform(0.3, 0.8) * _UPRIGHT)
    elif activity == "falling":
        direction = random.uniform(0, 2 * np.pi)
        lying = np.array([np.cos(direction), 0, np.sin(direction)])
        felt[impact < _SECONDS] = lying
        felt *= 1 - 0.8 * _pulse(impact - 0.3, 0.2)[:, np.newaxis]  # nearly weightless on the way down
        felt += np.outer(_pulse(impact, 0.05), random.uniform(3, 6) * (lying + _UPRIGHT / 2))
    counts = np.rint(_COUNTS_PER_G * random.normal(felt, _NOISE)).astype(np.int16)
    is_fall = (activity == "falling") & (np.abs(_SECONDS - impact) < 1)
    return pd.DataFrame(counts, columns=["acc_x", "acc_y", "acc_z"]).assign(fall=is_fall.astype(int))


def synthetic_recordings(subjects: int = 6, repeats: int = 8) -> pd.DataFrame:
    random, parts = np.random.default_rng(0), []
    for subject in range(1, subjects + 1):
        for number, activity in enumerate(_ACTIVITIES * repeats):
            parts.append(
                _recording(random, activity).assign(subject=f"synthetic {subject}", recording=number)
            )
    return pd.concat(parts, ignore_index=True)
