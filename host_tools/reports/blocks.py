"""The parts of a report. All their text is plain, whoever wrote it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: str = "plain"  # or "good", "warning", "bad", "code"


@dataclass(frozen=True)
class Grid:
    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    text_columns: int = 1  # the columns after these hold numbers


@dataclass(frozen=True)
class Plot:
    """`draw` is given matplotlib axes. Only HTML calls it."""

    caption: str
    draw: Callable[[Any], None]
    small: bool = False


Block = Heading | Paragraph | Grid | Plot


def metric_cell(metrics: Mapping[str, float], name: str, decimals: int = 3) -> str:
    return f"{metrics[name]:z.{decimals}f}" if name in metrics else "-"


def with_interval(value: float, low: float, high: float, decimals: int = 3) -> str:
    if math.isinf(high - low):
        return f"{value:z.{decimals}f} (no interval)"
    return f"{value:z.{decimals}f} ({low:z.{decimals}f} to {high:z.{decimals}f})"


def warnings(texts: Sequence[str]) -> list[Block]:
    return [Paragraph(f"Warning: {text}", "warning") for text in texts]


def printable(text: object) -> str:
    """Without the control characters that would steer a terminal or break XML."""
    return "".join(c if c.isprintable() or c == "\n" else "\N{REPLACEMENT CHARACTER}" for c in str(text))
