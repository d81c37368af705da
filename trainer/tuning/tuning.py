"""The function behind `firmfit tune`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..alarms.counting import count
from ..alarms.figures import ALARM_METRICS, AlarmFigures, alarm_figures
from ..alarms.operating import CAUTION, Choice, choose
from ..alarms.wishes import AlarmWishes, Rule, truths_of
from ..data.row_keys import remembered_rate
from ..errors import InputError
from ..evaluation.options import refuse_for_tables
from ..heads.labels import Name
from ..model.model import Model, as_model
from ..recordings.rates import check_given
from ..signals.alarm import Alarm
from ..support.files import PathLike
from ..support.options import check_min_recall, listed, refuse_without_data
from ..support.progress import Progress, silent
from ..tasks.registry import task_of_head
from .evidence import DataOptions, Evidence, read_evidence
from .thresholds import at_probability, at_recall, patients_own, with_threshold

_AT_ANY_THRESHOLD = ("auc", "no_result")  # of the cross-validated metrics


@dataclass(frozen=True)
class OnData:
    """How a model does on the data that it was tuned with."""

    metrics: dict[str, float]  # empty without labels of both sides
    alarms: AlarmFigures | None


@dataclass(frozen=True)
class Tuning:
    model: Model
    earlier: Model
    choice: Choice | None  # where a rate of false alarms was asked for
    before: OnData | None  # this and the next need data
    after: OnData | None
    warnings: list[str]
    positive: Sequence[Name] = ()  # what the data calls the positive label, if that was given


def tune(
    model: Model | PathLike,
    data: object = None,
    *,
    probability: float | None = None,
    min_recall: float | None = None,
    max_false_alarms: float | None = None,
    alarm: str | Rule | None = None,
    alarm_on: Sequence[Name] | Name | None = None,
    refractory: str | int | None = None,
    target: object = None,
    positive: Sequence[Name] | Name | None = None,
    negative: Sequence[Name] | Name | None = None,
    group: object = None,
    rate: float | None = None,
    time: str | None = None,
    recording: object = None,
    interval: str | None = None,
    progress: Progress = silent,
) -> Tuning:
    """Move a model's threshold, or give it another alarm. Nothing is fitted, and its interface stays.

    `min_recall` and `max_false_alarms` need `data`, which is read as `evaluate` reads it. If that holds no
    events, `max_false_alarms` sets the lowest threshold that suits it: one patient's own.
    """
    earlier = as_model(model)
    check_given(rate, earlier.front_end.rate if earlier.front_end else remembered_rate(earlier))
    aims = {"probability": probability, "min_recall": min_recall, "max_false_alarms": max_false_alarms}
    aim = _check_aim(earlier, aims, data is not None, (alarm, alarm_on, refractory) != (None, None, None))
    wishes = AlarmWishes.of(
        task_of_head(earlier.head),
        earlier.alarm,
        alarm=alarm,
        alarm_on=alarm_on,
        refractory=refractory,
        max_false_alarms=max_false_alarms,
    )
    options = DataOptions(target, listed(positive), listed(negative), group, recording, rate, time, interval)
    _refuse_idle(earlier, options, data is not None, has_alarm=wishes is not None)
    evidence = None if data is None else read_evidence(earlier, data, options, progress)
    remembered = _to_remember(earlier, evidence, options) if wishes else {}
    new_alarm = None if wishes is None else _alarm_of(earlier, wishes, remembered)

    threshold, choice, cautions = None, None, list[str]()
    if probability is not None:
        threshold = at_probability(earlier, probability)
    elif evidence and min_recall is not None:
        threshold = at_recall(earlier, evidence, min_recall)
    elif evidence and wishes and new_alarm and max_false_alarms is not None:
        choice, cautions = _meet_rate(earlier, evidence, wishes, new_alarm)
        threshold, new_alarm = choice.point.threshold, choice.point.alarm
    tuned = earlier if threshold is None else with_threshold(earlier, threshold)
    tuned = _recorded(tuned.model_copy(update={"alarm": new_alarm}), earlier, remembered | aim, cautions)
    if evidence is None:
        return Tuning(tuned, earlier, None, None, None, [])

    warnings = [*evidence.warnings, *cautions]
    if evidence.digest == earlier.origin.data_sha256 and not earlier.origin.is_imported:
        warnings.append(
            "The model was trained on this data, which flatters it, so new subjects will do worse at this operating "
            "point. Give other data, or the same option to train, which sets it out of fold."
        )
    before, after = _on_data(earlier, evidence), _on_data(tuned, evidence)
    return Tuning(tuned, earlier, choice, before, after, warnings, options.positive)


def _check_aim(
    model: Model, aims: dict[str, float | None], has_data: bool, changes_alarm: bool
) -> dict[str, str | float]:
    """The one option that sets the threshold, if any."""
    given: dict[str, str | float] = {name: value for name, value in aims.items() if value is not None}
    options = [f"--{name.replace('_', '-')}" for name in given]
    if len(given) > 1:
        raise InputError(f"{' and '.join(options)} each set the threshold. Give only one.")
    if not given and not changes_alarm:
        raise InputError(
            "Say what to change: the threshold with --probability, --min-recall or --max-false-alarms, "
            "or the alarm with --alarm K/N or --refractory."
        )
    check_min_recall(aims["min_recall"])
    if given and "max_false_alarms" not in given:
        task_of_head(model.head).require_two_classes(options[0])
    if given and "probability" not in given and not has_data:
        raise InputError(
            f"{options[0]} is measured on data, since a model keeps none. Give DATA after the model."
        )
    return given


def _refuse_idle(model: Model, options: DataOptions, has_data: bool, has_alarm: bool) -> None:
    """Options that would change nothing. Even without data, a model remembers what tells its alarm the time."""
    of_rows = {"group": options.group, "recording": options.recording, "time": options.time}
    if not has_alarm:
        refuse_for_tables(model, **of_rows, rate=options.rate, interval=options.interval)
    if not has_data:
        refuse_without_data(
            target=options.target, positive=options.positive or None, negative=options.negative or None
        )
    if not has_data and model.front_end:
        refuse_without_data(**of_rows)


def _to_remember(model: Model, evidence: Evidence | None, options: DataOptions) -> dict[str, str | float]:
    """How later commands find the time, where the model does not know yet."""
    if evidence and evidence.row_order:
        found = evidence.row_order().settings
    elif model.front_end:
        found = {"interval": options.interval} if options.interval else {}
    else:
        found = options.row_keys().settings
    return {name: value for name, value in found.items() if name not in model.origin.settings}


def _alarm_of(model: Model, wishes: AlarmWishes, remembered: dict[str, str | float]) -> Alarm:
    if model.front_end:
        return wishes.alarm(model.front_end.rate, model.front_end.hop)
    return wishes.alarm(float(remembered["rate"]) if "rate" in remembered else remembered_rate(model), 1)


def _meet_rate(
    model: Model, evidence: Evidence, wishes: AlarmWishes, alarm: Alarm
) -> tuple[Choice, list[str]]:
    assert wishes.max_false_alarms is not None
    scored = evidence.follow(model, truths_of(alarm.labels))
    wishes.check_course(scored.course)
    if not scored.hours:
        raise InputError(
            "Nothing in this data gets a result, so it shows no rate of false alarms. Check the sensor."
        )
    if len(scored.course.events):
        choice, cautions = choose(scored, wishes, alarm), list[str]()
        choice.require_met()
    else:
        choice, cautions = patients_own(model, scored, alarm, wishes.max_false_alarms)
    return choice, [*choice.cautions, *cautions]


def _recorded(tuned: Model, earlier: Model, settings: dict[str, str | float], cautions: list[str]) -> Model:
    """Its origin says how it was tuned, and loses the figures and warnings that were true only before."""
    origin, is_moved = earlier.origin, tuned.head != earlier.head
    if not is_moved and tuned.alarm == earlier.alarm:
        return tuned
    metrics = {
        name: value
        for name, value in origin.metrics.items()
        if name not in ALARM_METRICS and (not is_moved or name in _AT_ANY_THRESHOLD)
    }
    outdated = {"max_false_alarms", "probability", "min_recall"} if is_moved else {"max_false_alarms"}
    kept = {name: value for name, value in origin.settings.items() if name not in outdated}
    warnings = [warning for warning in origin.warnings if not warning.startswith(CAUTION)]
    update = {
        "metrics": metrics,
        "settings": kept | settings | {"tuned": True},
        "warnings": (*warnings, *cautions),
    }
    return tuned.model_copy(update={"origin": origin.model_copy(update=update)})


def _on_data(model: Model, evidence: Evidence) -> OnData:
    task, metrics, figures = task_of_head(model.head), {}, None
    if len(evidence.truth) and task.can_fit(evidence.truth):
        metrics = task.metrics(evidence.truth, model.margins(evidence.labelled_results(model)))
    if model.alarm:
        scored = evidence.follow(model, truths_of(model.alarm.labels))
        outcome = count(scored.course, scored.alarms(model.alarm))
        figures = alarm_figures(scored.course, outcome, scored.is_lacking)
    return OnData(metrics, figures)
