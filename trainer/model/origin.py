"""How a model was made. None of it decides an answer."""

from pydantic import Field, PositiveInt

from ..support.frozen import Frozen
from ..version import VERSION

Quantiles = tuple[float, float, float, float, float]  # at 5, 25, 50, 75 and 95%
# Of a channel's stretches: the standard deviation of the quietest, and the root mean square of the loudest.
Strength = tuple[float, float]


class Origin(Frozen):
    method: str
    version: str = VERSION
    settings: dict[str, bool | int | float | str] = Field(default_factory=dict)
    rows: int = 0
    data_sha256: str | None = None
    score_iqr: float | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    quantiles: dict[str, Quantiles] = Field(default_factory=dict)  # by input
    strengths: dict[str, Strength] = Field(default_factory=dict)  # by channel
    gravity_units: dict[str, str] = Field(default_factory=dict)  # by channel, where gravity showed one
    # The budget that it was trained to meet: its limits, such as "max_flash", and the board that they are for.
    limits: dict[str, PositiveInt] = Field(default_factory=dict)
    board: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def is_imported(self) -> bool:
        """From another library's file. Its data is then what `import` was given, which it may not have learnt from."""
        return "file_sha256" in self.settings
