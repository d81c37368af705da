"""The settings to try: methods, their variants, and numbers of features."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..data.columns import Column
from ..data.dataset import Dataset, Sample
from ..errors import InputError
from ..methods import METHODS
from ..methods.method import Fit, Offer, Options, Plan
from ..model.model import MAX_INPUTS
from ..support.options import check_whole
from ..tasks.protocol import Task

AUTO = "auto"
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 48, 64)
_ALL_UP_TO = 150  # features; beyond this, keeping them all is not tried unless asked for
# The published OWOD trails the others by 0.15 AUC on public data, so `auto` spends no time on it.
_SKIPPED_BY_AUTO = ("owod",)
# Estimated bytes, which `auto` keeps within unless it has a budget. On two classes curves are so quick to fit that
# larger trees would make the search take several times as long.
_AUTO_FLASH, _QUICK_FLASH = 16 * 1024, 4 * 1024


@dataclass(frozen=True)
class Setting:
    method: str
    options: tuple[tuple[str, int | float | str], ...]
    features: int

    @property
    def plan(self) -> Plan:
        return Plan(dict(self.options), self.features)

    @property
    def family(self) -> object:
        """Equal for settings that differ in their features alone."""
        return self.method, self.options

    @property
    def gives_curves(self) -> bool:
        return METHODS[self.method].gives_curves

    def fit(self, sample: Sample) -> Fit:
        (fit,) = METHODS[self.method].fits(sample, [self.plan])
        return fit

    def flash(self, outputs: int) -> float:
        return METHODS[self.method].flash(self.plan, outputs)

    def instructions(self, outputs: int) -> float:
        """In proportion to those of the same method's other settings."""
        method = METHODS[self.method]
        return (method.instructions or method.flash)(self.plan, outputs)


def check_method(method: str, task: Task) -> None:
    if method != AUTO and method not in METHODS:
        raise InputError(f'There is no method "{method}". The methods are {", ".join([AUTO, *METHODS])}.')
    if method != AUTO and METHODS[method].two_classes_only:
        task.require_two_classes(f"The method {method}")


def grid(
    method: str,
    data: Dataset,
    features: int | None = None,
    fixed: Options | None = None,
    has_budget: bool = False,
) -> list[Setting]:
    """Every setting to try. `features` and the `fixed` options are not searched."""
    columns = len(data.columns)
    check_method(method, data.task)
    check_whole("--top", features, 1)
    if features is not None and features > columns:
        raise InputError(f"--top is {features}, and the table has only {columns} usable inputs.")
    if features is not None and features > MAX_INPUTS:
        raise InputError(f"A model has 1 to {MAX_INPUTS:,} features, not {features:,}.")
    settings = []
    for name in _auto_methods(data) if method == AUTO else [method]:
        sizes = [int(features)] if features else _sizes(METHODS[name].fewest_features, columns)
        for plan in METHODS[name].plans(
            Offer(sizes, data.outputs, len(data), is_value=not data.task.has_classes)
        ):
            settings.append(Setting(name, tuple({**plan.options, **(fixed or {})}.items()), plan.features))
    if method == AUTO and not has_budget:
        settings = _small_enough(settings, data)
    return list(dict.fromkeys(settings))


def _small_enough(settings: list[Setting], data: Dataset) -> list[Setting]:
    """If the inputs that were asked for leave nothing so small, the smallest stays."""

    def flash(setting: Setting) -> float:
        return setting.flash(data.outputs)

    def limit(setting: Setting) -> int:
        return _QUICK_FLASH if data.task.has_two_classes and not setting.gives_curves else _AUTO_FLASH

    return [setting for setting in settings if flash(setting) <= limit(setting)] or [min(settings, key=flash)]


def _auto_methods(data: Dataset) -> list[str]:
    is_directed = any(column.rules.direction for column in data.columns)
    return [
        name
        for name, method in METHODS.items()
        if name not in _SKIPPED_BY_AUTO
        and (data.task.has_two_classes or not method.two_classes_only)
        and (method.keeps_directions or not is_directed)
    ]


def _sizes(fewest: int, columns: int) -> list[int]:
    sizes = [size for size in _SIZES if fewest <= size < columns]
    return [*sizes, columns] if columns <= _ALL_UP_TO else sizes


def check_settings(settings: Sequence[Setting], columns: Sequence[Column]) -> None:
    """Refuse what a method that the user has named cannot do."""
    if any(setting.features < METHODS[setting.method].fewest_features for setting in settings):
        raise InputError(
            "The published OWOD needs three features: with fewer, it is the same for every record."
        )
    check_directions(settings[0].method, columns)


def check_directions(method: str, columns: Sequence[Column]) -> None:
    directed = next((column.name for column in columns if column.rules.direction), None)
    if directed is not None and not METHODS[method].keeps_directions:
        raise InputError(
            f'The method {method} cannot keep the direction of "{directed}". Choose another method.'
        )
