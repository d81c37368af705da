"""The forms in which data may be given."""

from typing import TYPE_CHECKING

from ...trainer.errors import InputError

if TYPE_CHECKING:
    from ...trainer.tables import Table


def table_with_rows(data: object) -> "Table":
    from ...trainer.tables import as_table  # this imports pandas, which a run without data does not need

    table = as_table(data)
    if not len(table):
        raise InputError(f"{table.source} has no rows.")
    return table
