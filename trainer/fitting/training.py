"""From a table's dataset to a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from ..data.dataset import Dataset
from ..data.leaks import find_leaks, own_merits
from ..data.suggestions import suggest_schema
from ..errors import InputError
from ..model.drift import moved_columns
from ..model.float_model import FloatModel
from ..model.model import Model
from ..model.origin import Origin
from ..model.quantising import quantise
from .nested import Training, Wishes, choose_and_test
from .search import Search
from .settings import Setting, check_settings, grid
from .trials import Trials
from .watching import watch_rows


@dataclass(frozen=True)
class TableTraining(Training):
    input_merits: dict[str, float]  # how well each input predicts by itself, on all rows
    suggestions: list[str]  # lines for the schema


def train_on_table(
    data: Dataset, method: str, top: int | None, cutoff: str | None, wishes: Wishes
) -> TableTraining:
    wishes.check(data.task)
    watched, remembered = None, dict[str, str | float]()
    if wishes.alarm:
        data, watched, remembered = watch_rows(data, wishes.alarm, wishes.interval)
    settings = _settings(data, method, top, cutoff, has_budget=wishes.admit is not None)
    search = Search(data, settings, Trials.of(data, wishes.progress, may_spawn=True))

    def make(setting: Setting, fitted: FloatModel) -> Model:
        return make_model(data, setting, fitted, wishes.name, remembered)

    @cache
    def merits(*names: str) -> dict[str, float]:
        return own_merits(search.sample, names)

    def warn(model: Model, metrics: Mapping[str, float]) -> list[str]:
        found = moved_columns(data.like.origin.quantiles, data.like.inputs, data.values) if data.like else []
        found += find_leaks(data)
        if metrics:
            found += data.task.too_good(metrics, merits(*(input.name for input in model.inputs)))
        return found

    training = choose_and_test(search, make, wishes, warn, watched)
    return TableTraining(
        **vars(training),
        input_merits=merits(*(input.name for input in training.model.inputs)),
        suggestions=suggest_schema(data, search.sample),
    )


def choices_of(setting: Setting, fitted: FloatModel) -> dict[str, bool | int | float | str]:
    """For the model's origin. A fit may use fewer features than its setting allows."""
    return {**dict(setting.options), "features": len(fitted.inputs)}


def make_model(
    data: Dataset, setting: Setting, fitted: FloatModel, name: str, remembered: Mapping[str, str | float] = {}
) -> Model:
    choices = choices_of(setting, fitted) | {"seed": data.seed, "fill": data.fill, "balance": data.balance}
    choices |= remembered
    if data.group is not None:
        choices["group"] = data.group
    if data.ordered:
        choices["ordered"] = True
    origin = Origin(method=setting.method, settings=choices, data_sha256=data.digest)
    return quantise(
        fitted, data.values_of(fitted.inputs), name=name, columns=data.source_columns, origin=origin
    )


def _settings(
    data: Dataset, method: str, top: int | None, cutoff: str | None, has_budget: bool
) -> list[Setting]:
    if cutoff is not None:
        data.task.require_two_classes("--cutoff")
    if cutoff is not None and method != "owod":
        raise InputError("--cutoff belongs to --method owod.")
    if data.keeps_all:
        if top not in (None, len(data.columns)):
            raise InputError(
                "Give only one of --features, --top and --like. Each of them settles the inputs."
            )
        top = len(data.columns)
    settings = grid(method, data, top, {"cutoff": cutoff} if cutoff else None, has_budget)
    check_settings(settings, data.columns)
    return settings
