"""Our models: what `train` selects under some limits on instructions, and for some values of `--top`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.trainer import Model
from firmfit.trainer.heads.largest import FIRST_CLASS
from firmfit.trainer.learning.choosing import Chooser
from firmfit.trainer.learning.costs import INSTRUCTIONS, NO_LIMITS
from firmfit.trainer.learning.selection import MOST_FEATURES
from firmfit.trainer.learning.strides import strides_for
from firmfit.trainer.recordings.study import Study
from firmfit.trainer.support.plurals import counted
from firmfit.trainer.support.progress import silent

from .sets import Entrant, SignalSet, stride_words

# Estimated instructions per sample, in the worst hop on a Cortex-M0.
_LIMITS = np.geomspace(1.5, 200, 28)
_TOPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, MOST_FEATURES)
_GLUE = """
    typedef struct {{ {p}_sample_t samples[{P}_HOP]; }} record_t;
    __attribute__((noinline, noclone)) static int PREDICT(const record_t *hop)
    {{
        static {p}_state_t state;
        static uint8_t has_begun;
        {p}_result_t result;

        if (!has_begun) {{ {p}_init(&state); has_begun = 1; }}
        return {p}_push(&state, hop->samples, {P}_HOP, &result) ? result.label : NO_ANSWER;
    }}
    """


def our_models(study: Study) -> Iterator[Model]:
    """They have straight lines, so nothing needs cross-validating."""
    chooser = Chooser(study, MOST_FEATURES, strides_for(study, None), silent)
    distinct = {
        (stride, frozenset(chosen)): chosen for stride, chosen in _choices(chooser, study.hop) if chosen
    }
    for (stride, _), chosen in distinct.items():
        yield chooser.lines_model(stride, chosen, "ours")


def _choices(chooser: Chooser, hop: int) -> Iterator[tuple[int, list[int]]]:
    for per_sample in _LIMITS:
        limits = NO_LIMITS.copy()
        limits[INSTRUCTIONS] = per_sample * hop
        choice = chooser.within("speed", limits)
        yield choice.stride, choice.line.chosen
    unlimited = chooser.within("speed", NO_LIMITS)
    yield from ((unlimited.stride, unlimited.line.chosen[:top]) for top in _TOPS)


def our_entrant(signals: SignalSet, model: Model) -> Entrant:
    """With all its checks. Its samples hold only the channels that it uses.

    Like a forest, it has the instructions of its quicker form and the flash of its smaller one.
    """
    front_end, interface, test = model.front_end, interface_of(model), signals.test.study
    assert front_end
    assert interface.samples
    labels = model.window_results(test.windows(front_end), integer=True).label[test.labelled]
    names = [channel.name for channel in test.channels]
    stream = signals.stream[:, [names.index(channel.name) for channel in front_end.channels]].astype(np.int64)
    glue = _GLUE.format(p=interface.prefix, P=interface.prefix.upper())
    packed = interface.samples.pack(stream)
    answers = model.window_results(front_end.windows([stream]), integer=True).label
    quick = signals.predictor(header(model, "speed") + glue, packed, answers)
    small = signals.predictor(header(model, "size") + glue, packed, answers)
    name = counted(len(model.inputs), "feature") + stride_words(front_end.stride)
    return Entrant(name, signals.accuracy(labels - FIRST_CLASS), replace(quick, compact=small))
