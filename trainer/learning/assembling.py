"""Putting the front end that a fitted scorer needs before it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..data.dataset import Dataset
from ..fitting.settings import Setting
from ..fitting.training import choices_of
from ..model.float_model import FloatModel
from ..model.model import Model
from ..model.origin import Origin
from ..model.quantising import quantise
from ..recordings.study import Study
from ..signals.front_end import FrontEnd, feature_input
from ..signals.words import feature_names
from .candidates import Candidate


def signal_model(
    study: Study,
    data: Dataset,
    columns: Sequence[Candidate],
    setting: Setting,
    fitted: FloatModel,
    name: str,
    remembered: Mapping[str, int | str] = {},
) -> Model:
    """`data` has a column for each of the `columns`, and `fitted` takes some that have one stride."""
    front_end = _front_end(study, [columns[int(input.name)] for input in fitted.inputs])
    names = feature_names(front_end.features, front_end.channels)
    inputs = [feature_input(own, input.high) for own, input in zip(names, fitted.inputs, strict=True)]
    choices = choices_of(setting, fitted) | {"seed": study.seed} | study.columns
    if study.resampled:
        choices["resampled"] = True
    choices |= remembered
    kept = {channel.name for channel in front_end.channels}
    origin = Origin(
        method=setting.method,
        settings=choices,
        data_sha256=study.digest,
        strengths={name: strength for name, strength in study.strengths.items() if name in kept},
        gravity_units={name: unit for name, unit in study.gravity_units.items() if name in kept},
    )
    return quantise(
        replace(fitted, inputs=inputs, fixed_grids=names, front_end=front_end),
        data.values_of(fitted.inputs),
        name=name,
        columns=[channel.name for channel in study.channels],
        origin=origin,
    )


def _front_end(study: Study, taken: Sequence[Candidate]) -> FrontEnd:
    """It has only the channels that it uses, unless it keeps an earlier model's interface."""
    [stride] = {candidate.stride for candidate in taken}
    features = [candidate.feature for candidate in taken]
    used = {index for feature in features for index in feature.channels}
    kept = [index for index in range(len(study.channels)) if index in used or study.like]
    numbers = {index: place for place, index in enumerate(kept)}
    return FrontEnd(
        channels=[study.channels[index] for index in kept],
        rate=study.rate,
        window=study.window,
        hop=study.hop,
        stride=stride,
        features=[feature.renumbered(numbers) for feature in features],
    )
