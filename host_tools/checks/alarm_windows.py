"""What push must make of a signal model's alarm, block by block.

Test signals seldom raise an alarm by themselves. So the alarm is first primed with results that leave it at an edge,
which the block's own windows then cross or do not.
"""

from dataclasses import replace
from itertools import count

import numpy as np

from ...codegen.stages.alarm.sequences import Sequences
from ...trainer.heads.results import Results
from ...trainer.model.model import Model
from ...trainer.signals.alarm import AlarmState, States
from ...trainer.signals.front_end import window_ends
from ...trainer.support.arrays import Ints
from ...trainer.support.plurals import counted
from ..link.alarm_steps import result_steps
from ..link.feeding import AlarmReading, Block, Pushed
from ..link.samples import front_end_of
from .verdict import AlarmCounts, state_text


def telling_windows(model: Model, signals: list[Ints]) -> dict[str, Ints]:
    """The samples of a positive window, of a negative one and of one without a result, if the signals have such."""
    front_end, alarm = front_end_of(model), model.alarm
    assert alarm
    alone = [
        signal[end - front_end.window : end]
        for signal in signals
        for end in window_ends(len(signal), front_end.window, front_end.hop).tolist()
    ]
    results = model.window_results(front_end.windows(alone), integer=True)
    is_positive = np.isin(results.label, alarm.labels)
    kinds = {
        "a positive window": is_positive,
        "a negative window": ~is_positive & ~results.lacking,
        "a window without a result": results.lacking,
    }
    return {name: alone[chosen.argmax()] for name, chosen in kinds.items() if chosen.any()}


class WindowAlarms:
    """The windows have these `ends` and `results`.

    With a `first_primer`, the blocks in which windows end take that one and the following in turn.
    """

    def __init__(
        self,
        model: Model,
        blocks: list[Block],
        ends: Ints,
        results: Results,
        first_primer: int | None,
        counts: AlarmCounts,
    ) -> None:
        assert model.alarm
        self._positives, self._counts = model.alarm.labels, counts
        sequences, turns = Sequences(model, model.alarm), count(first_primer or 0)
        dues = np.searchsorted(ends, [block.stop for block in blocks], side="right")
        self._labels = np.split(results.label, dues)[:-1]  # of each block's windows
        self.blocks, given = [], []
        for block, labels in zip(blocks, self._labels, strict=True):
            if first_primer is not None and len(labels):
                primer = sequences.primer(next(turns), len(labels))
                block, labels = replace(block, primer=result_steps(primer)), np.append(primer, labels)
            self.blocks.append(block)
            given.append(labels)
        self._readings = _readings(sequences.states(np.concatenate(given)), [len(each) for each in given])

    def judge(self, block: int, pushed: Pushed, is_patients: bool) -> bool:
        """Whether the device is right after that block."""
        counts, labels, wanted = self._counts, self._labels[block], self._readings[block]
        counts.positive_windows += sum(label in self._positives for label in labels.tolist())
        if is_patients:
            counts.of_data += len(labels)
            counts.raised_in_data += wanted.raised
        elif len(labels):
            counts.made += 1
        return pushed.alarm == wanted

    def note_mismatch(self, block: int, pushed: Pushed, place: str) -> None:
        assert pushed.alarm
        self._counts.mismatches += 1
        self._counts.add_example(place, _text_of(pushed.alarm), _text_of(self._readings[block]))


def _readings(states: States, lengths: list[int]) -> list[AlarmReading]:
    """After each of the blocks, which have so many results."""
    stops = np.cumsum(lengths)
    raised_so_far = np.append(0, np.cumsum(states == AlarmState.RAISED))[stops]
    latest = np.append(AlarmState.NO_SIGNAL, states)[stops]
    return list(map(AlarmReading, np.diff(raised_so_far, prepend=0).tolist(), latest.tolist()))


def _text_of(reading: AlarmReading) -> str:
    return f"{state_text(reading.state)}, with {counted(reading.raised, 'alarm')} to take"
