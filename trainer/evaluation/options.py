"""The options that only say how to read recordings, or tell an alarm the time."""

from ..errors import InputError
from ..model.model import Model


def refuse_for_tables(model: Model, **options: object) -> None:
    given = [name for name, value in options.items() if value is not None]
    if model.alarm or not given:
        return
    if "interval" in given:
        raise InputError(f'--interval tells an alarm the time, and "{model.name}" has none. Leave it out.')
    if model.front_end is None:
        raise InputError(
            f'--{given[0]} is for a model that takes recordings or has an alarm, and "{model.name}" takes the rows '
            "of a table one by one. Leave it out."
        )
