"""What the user has said about the target column, in options and in the schema."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..heads.labels import Name


@dataclass(frozen=True)
class Request:
    task: str | None = None
    positive: Sequence[Name] = ()
    negative: Sequence[Name] = ()
    kind: str | None = None
    missing: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    unit: str = ""
    exponent: int | None = None  # of the resolution
