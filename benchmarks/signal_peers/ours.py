"""Our models: what `train` selects under some limits on instructions, and for some values of `--top`."""

from collections.abc import Iterator

import numpy as np

from firmfit.codegen.header import header
from firmfit.codegen.interface import interface_of
from firmfit.trainer import Model
from firmfit.trainer.fitting.search import Search
from firmfit.trainer.fitting.trials import Trials
from firmfit.trainer.heads.largest import FIRST_CLASS
from firmfit.trainer.learning.assembling import signal_model
from firmfit.trainer.learning.candidates import Candidates, as_dataset
from firmfit.trainer.learning.choosing import Chooser
from firmfit.trainer.learning.costs import INSTRUCTIONS, NO_LIMITS, Costs
from firmfit.trainer.learning.lines import Lines
from firmfit.trainer.learning.selection import MOST_FEATURES, Selection
from firmfit.trainer.learning.sizes import straight_lines
from firmfit.trainer.recordings.study import Study, task_of
from firmfit.trainer.support.progress import silent

from .sets import Entrant, SignalSet

# Estimated instructions per sample, in the worst hop on a Cortex-M0.
_LIMITS = (20, 25, 30, 36, 43, 52, 64, 80, 100, 128, 180)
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
    """All come from one bank of candidates. They have straight lines, so nothing needs cross-validating."""
    task = task_of(study)
    candidates = Chooser(study, task, MOST_FEATURES, None, silent).candidates
    truth = study.truth[candidates.rows]
    loss = task.loss(truth)
    lines = Lines(candidates.values, truth, loss)
    costs = Costs(candidates.features, study.window, study.hop, loss.outputs)
    distinct = {frozenset(chosen): chosen for chosen in _choices(lines, costs) if chosen}
    for chosen in distinct.values():
        yield _with_straight_lines(study, candidates, chosen)


def _choices(lines: Lines, costs: Costs) -> Iterator[list[int]]:
    for per_sample in _LIMITS:
        limits = NO_LIMITS.copy()
        limits[INSTRUCTIONS] = per_sample * costs.hop
        yield Selection(lines, costs, limits).best().chosen
    unlimited = Selection(lines, costs, NO_LIMITS).best().chosen
    yield from (unlimited[:top] for top in _TOPS)


def _with_straight_lines(study: Study, candidates: Candidates, chosen: list[int]) -> Model:
    data = as_dataset(study, candidates, chosen)
    setting = straight_lines(data, len(chosen))
    fitted = Search(data, [setting], Trials(data, [])).fit(setting)
    features = [candidates.features[index] for index in chosen]
    return signal_model(study, data, features, setting, fitted, "ours")


def our_entrant(signals: SignalSet, model: Model) -> Entrant:
    """With all its checks. Its samples hold only the channels that it uses."""
    front_end, interface, test = model.front_end, interface_of(model), signals.test.study
    assert front_end
    assert interface.samples
    labels = model.window_results(test.windows(front_end), integer=True).label[test.labelled]
    names = [channel.name for channel in test.channels]
    stream = signals.stream[:, [names.index(channel.name) for channel in front_end.channels]].astype(np.int64)
    predictor = signals.predictor(
        header(model, "speed") + _GLUE.format(p=interface.prefix, P=interface.prefix.upper()),
        interface.samples.pack(stream),
        model.window_results(front_end.windows([stream]), integer=True).label,
    )
    count = len(model.inputs)
    return Entrant(
        f"{count} feature{'' if count == 1 else 's'}", signals.accuracy(labels - FIRST_CLASS), predictor
    )
