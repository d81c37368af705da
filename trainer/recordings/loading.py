"""From recordings and the user's options to a study: for training, or for a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..data.loading import request_of
from ..data.schema import Schema, as_schema
from ..errors import InputError
from ..heads.labels import Name
from ..model.model import Model, as_model
from ..signals.front_end import FrontEnd
from ..signals.streams import Channel
from ..support.files import PathLike
from ..support.options import check_whole, listed
from ..support.progress import Progress, silent
from ..tables.cells import quoted
from ..tasks.request import TargetRequest
from ..tasks.target import check_same_target
from . import suiting
from .arrays import as_columns
from .assembling import Cuts, assemble, cut_all
from .channels import learn_channels
from .cutting import Cutter, class_indices
from .layout import Layout, columns_to_keep, find_layout, usable_channels
from .lengths import Length, parse_length, window_and_hop
from .rates import are_events, check_given, settle_rate
from .resampling import resampled
from .study import Study
from .survey import Survey, take_survey
from .targets import for_windows, new_data_labeller, training_labeller

_OFTEN_STUCK = 0.01  # of a class's windows


def load_recordings(
    data: object,
    target: object,
    *,
    window: int | str | None = None,
    hop: int | str | None = None,
    rate: float | None = None,
    resample: float | None = None,
    time: str | None = None,
    recording: object = None,
    channels: Sequence[str] | str | None = None,
    group: object = None,
    task: str | None = None,
    positive: Sequence[Name] | Name | None = None,
    negative: Sequence[Name] | Name | None = None,
    drop: Sequence[str] | str | None = None,
    schema: Schema | PathLike | None = None,
    like: Model | PathLike | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Study:
    """Read a long table, a manifest, a folder, an EDF or WFDB recording, or arrays, for training.

    `target`, `group` and `recording` name columns. With arrays they are arrays, with an entry per sample or per
    recording. `window` and `hop` are samples, or durations such as "2.56s". Only with `like` may `window` be None.
    `resample` is a rate, to which recordings that have time stamps are brought.
    """
    check_whole("--seed", seed, 0)
    if target is None:
        raise InputError("Training needs labels. Name them with --target.")
    lengths = parse_length("--window", window), parse_length("--hop", hop)
    old = None if like is None else as_model(like)
    front_end = None if old is None else _front_end_of(old)
    if front_end and channels is not None:
        raise InputError("Give only one of --channels and --like.")
    if resample is not None and rate is not None:
        raise InputError("--resample sets the rate. Leave out --rate.")
    check_given(resample, None, "--resample")
    asks_to_resample = resample is not None
    resample = _resampled_to(old) if resample is None else resample
    rate = rate if resample is None else resample
    shape = _shape(front_end, *lengths, rate)

    names = [channel.name for channel in front_end.channels] if front_end else listed(channels)
    given = as_columns(data, target, group, recording, names, old)
    layout = find_layout(given, time=time, rate=rate, drop=listed(drop), schema=as_schema(schema), model=old)
    layout = resampled(layout, resample, is_asked_for=asks_to_resample)
    source, column = layout.source, str(layout.questions.wanted.target)
    for table in layout.tables:
        if old and table.has(column):
            check_same_target(old.head.target, table, column)
    survey = take_survey(source, layout.questions, progress)
    layout = usable_channels(layout, survey)

    notes: list[str] = []
    if old and front_end:
        rate = _models_rate(front_end, survey, rate)
        fields = suiting.kept_channels(front_end, old.origin, layout, survey)
    else:
        rate, notes = _learnt_rate(
            survey, rate, is_asked_for=time is not None or any(each and each.in_seconds for each in lengths)
        )
        fields = _learnt_channels(layout, survey)
    samples, step, rounding = shape(rate)

    request = request_of(task, listed(positive), listed(negative), layout.rules[column])
    request = replace(request, missing=layout.questions.missing[column])
    labeller, on_labels = training_labeller(source.name, survey, column, request, old.head if old else None)
    cutter = Cutter(fields, samples, step, labeller)
    cuts = cut_all(source, survey, cutter, progress)
    if front_end:
        suiting.check_ranges(fields, cuts)
    fields = _with_sticking(cutter, cuts)
    labeller, truths, on_classes = for_windows(
        labeller, cuts.truths, source.name, keeps_classes=old is not None
    )
    cutter, cuts = replace(cutter, channels=fields, labeller=labeller), replace(cuts, truths=truths)
    notes += [*rounding, *on_labels, *on_classes, *suiting.clipping_notes(fields, cuts)]
    study = assemble(cuts, cutter, rate, notes, layout.left_out, old, seed)
    if resample is not None:
        study = replace(study, resampled=True, columns=study.columns | ({"time": time} if time else {}))
        study.notes.append(
            f"Recordings with time stamps are resampled to {resample:g} Hz, by the nearest sample."
        )
    study.notes.append(_note_on_units(study))
    return study


def recordings_for(
    model: Model | PathLike,
    data: object,
    *,
    target: object = None,
    labelled: bool = False,
    rate: float | None = None,
    time: str | None = None,
    recording: object = None,
    group: object = None,
    positive: Sequence[Name] | Name | None = None,
    negative: Sequence[Name] | Name | None = None,
    keep: Sequence[str] | str = (),
    progress: Progress = silent,
) -> Study:
    """Read recordings as a signal model takes them. Labels are read if `labelled`, or if `target` is given.

    The group, recording and time columns are by default those of training, where the data has them.
    """
    model = as_model(model)
    front_end = _front_end_of(model)
    check_given(rate, front_end.rate)
    if labelled and target is None and (target := model.head.target) is None:
        raise InputError("The model does not know the name of its label column. Give it with --target.")
    names = [channel.name for channel in front_end.channels]
    given = as_columns(data, target, group, recording, names, model)
    layout = find_layout(given, time=time, rate=rate, drop=(), schema=Schema(), model=model)
    layout = resampled(layout, _resampled_to(model))
    source, column = layout.source, layout.questions.wanted.target
    kept = columns_to_keep(layout, listed(keep))
    survey = take_survey(source, layout.questions, progress)
    on_rate = _notes_on_unchecked_rate(front_end, survey, rate)
    rate = _models_rate(front_end, survey, rate)
    suiting.check_units(front_end.channels, survey, "the model")
    suiting.check_gravity(source.name, model.origin, survey, "the model")

    labeller = None
    on_labels: list[str] = []
    if column is not None:
        request = TargetRequest(positive=listed(positive), negative=listed(negative))
        labeller, on_labels = new_data_labeller(source.name, survey, column, request, model.head)
    cutter = Cutter(front_end.channels, front_end.window, front_end.hop, labeller, kept)
    cuts = cut_all(source, survey, cutter, progress)
    notes = suiting.clipping_notes(cutter.channels, cuts)
    notes += suiting.unit_notes(cutter.channels, model.origin, survey)
    return assemble(cuts, cutter, rate, [*on_rate, *on_labels, *notes], {})


def _front_end_of(model: Model) -> FrontEnd:
    if model.front_end is None:
        raise InputError("The model takes a table's rows, and not recordings. Train one with --window.")
    return model.front_end


def _resampled_to(model: Model | None) -> float | None:
    """New data is treated as that of training was."""
    return _front_end_of(model).rate if model and model.origin.settings.get("resampled") else None


def _shape(
    old: FrontEnd | None, window: Length | None, hop: Length | None, rate: float | None
) -> Callable[[float | None], tuple[int, int, list[str]]]:
    """What gives the window and the hop once the rate is known. Whatever can be refused now is."""
    check_given(rate, old.rate if old else None)
    if old:
        suiting.check_lengths(old, window, hop)
        return lambda _: (old.window, old.hop, [])
    if window is None:
        raise InputError("Give the length of a window with --window, such as 128 or 2.56s.")
    if rate is not None or not (window.in_seconds or (hop and hop.in_seconds)):
        window_and_hop(window, hop, rate)
    return partial(window_and_hop, window, hop)


def _models_rate(front_end: FrontEnd, survey: Survey, given: float | None) -> float | None:
    if front_end.rate is not None:
        settle_rate(survey.clocks, given, front_end.rate)
    return front_end.rate


def _notes_on_unchecked_rate(front_end: FrontEnd, survey: Survey, given: float | None) -> list[str]:
    """Samples may have had a rate that training was not told, and then another one matters."""
    rate = given or next((clock.stated for clock in survey.clocks if clock.stated), None)
    if front_end.rate is not None or rate is None:
        return []
    return [
        f"This data is at {rate:g} Hz, which cannot be checked: the model was trained without a rate. "
        "If its samples had one, train it again with --rate."
    ]


def _learnt_rate(survey: Survey, given: float | None, is_asked_for: bool) -> tuple[float | None, list[str]]:
    timing = next((clock.timing for clock in survey.clocks if clock.timing), None)
    if timing and given is None and not is_asked_for and are_events(survey.clocks):
        survey.forget_times()
        return None, [
            f"The rows come at no fixed rate, so {quoted(timing.column)} is not used. "
            "If they do have one, give --rate or --time."
        ]
    rate = settle_rate(survey.clocks, given, None)
    if rate is None and timing:
        raise InputError(
            f"{survey.clocks[0].source}: the time in {quoted(timing.column)} does not move enough within a "
            "recording to show a rate. Give --rate, or name another column with --time."
        )
    if rate is None:
        return None, [
            "With neither --rate nor --time, the samples are taken to come at no fixed rate, as beats do."
        ]
    return rate, [f"By {quoted(timing.column)}, the rate is {rate:g} Hz."] if timing and given is None else []


def _learnt_channels(layout: Layout, survey: Survey) -> tuple[Channel, ...]:
    spreads = {name: survey.spreads[name] for name in layout.questions.wanted.channels}
    channels = learn_channels(spreads, layout.rules, {name: unit for name, (unit, _) in survey.units.items()})
    suiting.check_units(channels, survey, "the schema")
    return tuple(channels)


def _with_sticking(cutter: Cutter, cuts: Cuts) -> tuple[Channel, ...]:
    """An earlier model's channel that may stick stays so."""
    classes = class_indices(cuts.truths[~np.isnan(cuts.truths)], cutter.labeller)
    windows = np.bincount(classes, minlength=len(cuts.stuck))
    is_often = cuts.stuck > _OFTEN_STUCK * windows[:, np.newaxis]
    return tuple(
        channel.model_copy(update={"may_stick": channel.may_stick or bool(is_often[:, index].any())})
        for index, channel in enumerate(cutter.channels)
    )


def _note_on_units(study: Study) -> str:
    count = len(np.unique(study.units[study.labelled]))
    if study.unit_kind == "subject":
        return (
            f"Windows with the same {quoted(study.columns['group'])} stay within one fold ({count:,} groups)."
        )
    if study.unit_kind == "recording":
        return f"Each of the {count:,} recordings stays within one fold."
    return "With so few recordings, the folds are blocks of time, with gaps between them."
