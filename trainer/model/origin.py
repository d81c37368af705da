"""How a model was made. None of it decides an answer."""

from pydantic import Field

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
    warnings: tuple[str, ...] = ()
