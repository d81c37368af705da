"""A public set of recordings as windows, and a stream of them for the harness."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.metrics import recall_score

from firmfit.trainer import load_recordings
from firmfit.trainer.recordings.study import Study
from firmfit.trainer.support.arrays import Ints

from ..harness import Predictor
from ..signals import entry_of, split
from .on_host import answers_on_host

Samples = NDArray[np.int16]  # a row per sample and a column per channel, of one stream or of each window

_STREAM_BYTES = 15_000  # our fields may be twice as wide, and an array on AVR has at most 32,767 bytes
_MOST_TIPPED = 0.001  # of the windows: float32 may tip one that is close to a border
_NO_ANSWER = -1  # of a hop that ends no window


@dataclass(frozen=True)
class Subjects:
    study: Study
    windows: Samples  # the labelled ones

    @property
    def truth(self) -> Ints:
        return self.study.truth.astype(np.int64)


@dataclass(frozen=True)
class SignalSet:
    name: str
    training: Subjects
    test: Subjects

    @property
    def window(self) -> int:
        return self.training.study.window

    @property
    def hop(self) -> int:
        return self.training.study.hop

    @property
    def stream(self) -> Samples:
        """Some of the test windows, end to end."""
        windows = self.test.windows
        some = np.random.default_rng(0).permutation(len(windows))[: _STREAM_BYTES // windows[0].nbytes]
        return np.concatenate(windows[some])

    @property
    def stream_windows(self) -> Samples:
        return _windows(self.stream, self.window, self.hop)

    def accuracy(self, labels: Ints) -> float:
        """Balanced, over the test windows. One without a result counts as wrong."""
        return float(
            recall_score(self.test.truth, labels, labels=np.unique(self.test.truth), average="macro")
        )

    def predictor(self, source: str, stream: bytes, labels: Ints, options: tuple[str, ...] = ()) -> Predictor:
        """Its C takes a hop of the stream per call. `labels` are those of the stream's windows."""
        early = self.window // self.hop - 1
        answers = np.append(np.full(early, _NO_ANSWER), labels)
        source = f"#define NO_ANSWER ({_NO_ANSWER})\n#define ANSWER(result) (result)\n{source}"
        # The first hop is never counted, since it also starts the filters.
        return Predictor(source, stream, answers, uncounted=max(1, early), options=options)


@dataclass(frozen=True)
class Entrant:
    """A model of ours or of a peer."""

    name: str
    accuracy: float
    predictor: Predictor


def stride_words(stride: int) -> str:
    """The end of an entrant's name."""
    return "" if stride == 1 else f", stride {stride}"


def peer(
    signals: SignalSet,
    name: str,
    source: str,
    labels: Callable[[Samples], Ints],
    options: tuple[str, ...] = (),
) -> Entrant:
    """Its accuracy is that of its C, which must answer as `labels` does in Python on all the test windows."""
    predictor = signals.predictor(source, signals.stream.tobytes(), labels(signals.stream_windows), options)
    answers = answers_on_host(predictor, signals.test.windows)
    differing = np.count_nonzero(answers != labels(signals.test.windows))
    print(
        f"{signals.name}, {name}: C and Python differ on {differing} of {len(answers):,} windows", flush=True
    )
    if differing > _MOST_TIPPED * len(answers):
        raise AssertionError("The C does not answer as its Python model does.")
    return Entrant(name, signals.accuracy(answers), predictor)


def signal_set(name: str) -> SignalSet:
    entry = entry_of(name)
    shape = {key: entry[key] for key in ("rate", "window", "hop")}
    studies = [
        load_recordings(table, entry["target"], **shape, group="subject", recording="recording")
        for table in split(name, every=1)
    ]
    # So that the fields of both hold the sensor's own counts.
    assert all(channel.exponent == 0 for study in studies for channel in study.channels)
    return SignalSet(name, *map(_subjects, studies))


def _subjects(study: Study) -> Subjects:
    batches = study.map(partial(_windows_of_runs, study.window, study.hop))
    return Subjects(study, np.concatenate(batches)[study.labelled])


def _windows_of_runs(window: int, hop: int, runs: list[NDArray[Any]], _: slice) -> Samples:
    return np.concatenate([_windows(run.astype(np.int16), window, hop) for run in runs])


def _windows(run: Samples, window: int, hop: int) -> Samples:
    return sliding_window_view(run, window, axis=0)[::hop].swapaxes(1, 2)


def defines(signals: SignalSet, **more: int) -> str:
    """The macros that a peer's C needs."""
    shape = {
        "CHANNELS": signals.test.windows.shape[2],
        "HOP": signals.hop,
        "HOPS": signals.window // signals.hop,
    }
    return "".join(f"\n#define {name} {value}\n" for name, value in (shape | more).items())
