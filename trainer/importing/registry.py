"""The libraries whose models can be a source's last step. None is imported until an object of its own is seen."""

from importlib import import_module
from typing import Any

from .protocol import Member, step_refusal

# By the package that defines an object's class: the module here whose `member_of(fitted, name)` reads it.
# That raises InputError for an object that is unfitted or not supported. `name` is the step's, for the message.
READERS = {
    "sklearn": ".scikit",
    "xgboost": ".boosters.xgboost_member",
    "lightgbm": ".boosters.lightgbm_member",
}


def member_of(fitted: Any, name: str) -> Member:
    if isinstance(fitted, Member):
        return fitted
    library = type(fitted).__module__.partition(".")[0]
    if library not in READERS:
        known = f"firmfit reads the models of {', '.join(READERS)}, but no subclass of them."
        raise step_refusal(name, fitted, f"is not supported. {known}")
    member: Member = import_module(READERS[library], __package__).member_of(fitted, name)
    return member
