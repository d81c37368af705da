"""Checks of the options that the commands, the functions and the estimators share."""

import numbers
from collections.abc import Callable, Collection, Iterable
from typing import Any

from ..errors import InputError


def listed(given: Any) -> list[Any]:
    """An option that takes several values also takes one, or None."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def split_lists(names: Iterable[Any], is_known: Callable[[Any], bool]) -> list[Any]:
    """A name that is not known as it stands is a list with commas."""
    return [part for name in names for part in ([name] if is_known(name) else str(name).split(","))]


def refuse_without_data(**options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"--{given[0].replace('_', '-')} says how to read DATA, and there is none.")


def check_choice(option: str, given: object, choices: Collection[str]) -> None:
    if given not in choices:
        raise InputError(f'{option} is {" or ".join(choices)}, not "{given}".')


def check_whole(option: str, given: object, least: int) -> None:
    """None stands for an option that was not given."""
    if given is not None and not (isinstance(given, numbers.Integral) and int(given) >= least):
        raise InputError(f"{option} is a whole number of at least {least}, not {given!r}.")


def check_min_recall(given: object) -> None:
    if given is not None and not (isinstance(given, numbers.Real) and 0 < float(given) <= 1):
        raise InputError(f"--min-recall is a share above 0 and up to 1, such as 0.9, not {given!r}.")
