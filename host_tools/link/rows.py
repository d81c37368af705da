"""The order in which a device's alarm takes the rows of a table."""

from typing import TYPE_CHECKING

from ...trainer.model.model import Model

if TYPE_CHECKING:
    from ...trainer.alarms.rows import RowOrder
    from ...trainer.tables import Table


def row_order(
    model: Model,
    table: "Table",
    *,
    rate: float | None = None,
    time: str | None = None,
    recording: str | None = None,
) -> "RowOrder":
    """As in `predict`: each subject's or recording's rows together, with a restart before them and after a gap."""
    from ...trainer.alarms.rows import RowOrder  # this imports pandas
    from ...trainer.data.row_keys import RowKeys

    return RowOrder.for_model(model, table, RowKeys(recording=recording, time=time, rate=rate))
