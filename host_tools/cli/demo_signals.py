"""Synthetic recordings of an accelerometer on the wrist. No person wore it."""

from typing import Any

import numpy as np

from ...trainer.support.arrays import Floats

RATE = 50
_COUNTS_PER_G = 1024
# Per activity: the range of its rhythm in Hz, its strength in g, and the direction of gravity.
_ACTIVITIES = {
    "resting": ((0.2, 0.4), 0.02, (0.1, 0.2, 0.97)),
    "tremor": ((4.0, 6.0), 0.05, (0.1, 0.2, 0.97)),
    "walking": ((1.6, 2.1), 0.25, (0.9, 0.3, 0.3)),
    "running": ((2.3, 3.0), 0.55, (0.6, 0.7, 0.3)),
}
_NOISE = 0.02  # g


def _bout(random: np.random.Generator, activity: str, samples: int) -> Floats:
    """A row per sample. Each bout has its own rhythm, strength and tilt, and these drift as it goes on."""
    rhythms, strength, gravity = _ACTIVITIES[activity]
    drift = np.cumsum(random.normal(0, 0.004, (samples, 5)), axis=0)
    phase = 2 * np.pi * np.cumsum(random.uniform(*rhythms) * np.exp(drift[:, 0])) / RATE
    waves = np.sin(phase[:, np.newaxis] + random.uniform(0, 2 * np.pi, 3))
    waves += 0.4 * np.sin(2 * phase[:, np.newaxis] + random.uniform(0, 2 * np.pi, 3))
    sizes = strength * random.lognormal(0, 0.4, 3) * np.exp(3 * drift[:, 1:2])
    tilt = gravity + random.normal(0, 0.25, 3) + drift[:, 2:]
    bout: Floats = tilt / np.linalg.norm(tilt, axis=1, keepdims=True) + sizes * waves
    return bout + random.normal(0, _NOISE, bout.shape)


def wrist_recordings(subjects: int = 10, seconds: int = 20, seed: int = 0) -> dict[str, Any]:
    """The columns of a long table, in which each subject does each activity for so many seconds."""
    random, samples = np.random.default_rng(seed), seconds * RATE
    activities = [str(name) for _ in range(subjects) for name in random.permutation(list(_ACTIVITIES))]
    counts = np.rint(_COUNTS_PER_G * np.concatenate([_bout(random, name, samples) for name in activities]))
    return {
        "subject": np.repeat(
            [f"synthetic {number + 1}" for number in range(subjects)], samples * len(_ACTIVITIES)
        ),
        **{f"acc_{axis}": column.astype(np.int64) for axis, column in zip("xyz", counts.T, strict=True)},
        "activity": np.repeat(activities, samples),
    }
