"""Whether a column of mixed or written cells holds numbers, dates or text."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from .cells import DASHES, fold, is_gap, is_number
from .dates import is_date

Kind = Literal["number", "text", "date"]

# A measurement that is no plain number: <0.01, (1.5), 1.5-, 45%, 12 mg.
_QUALIFIED = re.compile(r"[<>≤≥~($€£]?=? ?[+-]?\d[\d.,]*([)%-]| [^\d\s]\S{0,9}|[a-zμ°]{1,4}/[a-z]+)?")
MOST_LEVELS = 10  # more distinct values than this are measurements rather than levels


def kind_of(texts: Iterable[str]) -> Kind:
    """Doubt goes to "number", because reading numbers then fails aloud, where categories would not."""
    counts = Counter(map(str.strip, texts))
    counts = Counter({text: n for text, n in counts.items() if not is_gap(text) and text not in DASHES})
    numbers = [text for text in counts if is_number(text)]
    measurements = {*numbers, *(text for text in counts if _QUALIFIED.fullmatch(fold(text)))}
    if not counts or (numbers and 2 * sum(counts[text] for text in measurements) >= counts.total()):
        return "number"
    if 2 * sum(n for text, n in counts.items() if is_date(text)) > counts.total():
        return "date"
    return "number" if len(measurements) > max(MOST_LEVELS, len(counts) / 2) else "text"
