"""What the user has said about the target column, in options and in the schema."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..heads.labels import Name
from ..tables import category_key


@dataclass(frozen=True)
class TargetRequest:
    task: str | None = None
    positive: Sequence[Name] = ()
    negative: Sequence[Name] = ()
    kind: str | None = None
    missing: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    unit: str = ""
    exponent: int | None = None  # of the resolution

    def keeping(self, missing: Sequence[str]) -> "TargetRequest":
        """With a model's `missing` codes too, but for those that the user now names as labels."""
        named = {
            category_key(part)
            for name in (*self.positive, *self.negative)
            for part in (name, *str(name).split(","))
        }
        kept = [code for code in missing if category_key(code) not in named]
        return replace(self, missing=tuple(dict.fromkeys((*kept, *self.missing))))
