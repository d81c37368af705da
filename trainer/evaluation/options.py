"""The options that only say how to read recordings."""

from ..errors import InputError
from ..model.model import Model


def refuse_for_tables(model: Model, **options: object) -> None:
    for name, value in options.items():
        if value is not None and model.front_end is None:
            raise InputError(
                f'--{name} is for a model that takes recordings, and "{model.name}" takes the rows of a table. '
                "Leave it out."
            )
