"""What one cell means: a gap, a number or a category."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

GAPS = frozenset({
    "", "?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "<na>", "\\n",
    "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
})  # fmt: skip
# Gaps among numbers only: beside "+" and "++", "-" is a test result.
DASHES = frozenset({"-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"})

_GROUPING = {".": ",", ",": "."}  # by decimal mark, the one that groups thousands
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(([0-9]+|[1-9][0-9]{{0,2}}([{other} '][0-9]{{3}})+)([{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(e[+-]?[0-9]+)?"
    )
    for mark, other in _GROUPING.items()
}
_PLAIN = {mark: str.maketrans(mark, ".", other + " '") for mark, other in _GROUPING.items()}
_INFINITY = re.compile(r"[+-]?inf(inity)?")
_LIMIT = re.compile(r"\s*([<>]=?|[≤≥])")  # of detection: <0.01
_PAIR = re.compile(r"[0-9][0-9.,]* ?/ ?[0-9][0-9.,]*( ?[a-z]+)?")
_FLOATS = float | np.floating  # made once, since a million cells may ask
_INTEGER = re.compile(r"[+-]?[0-9]{1,100}")
# NFKC would also turn 10² into 102, so only full-width forms are mapped.
_TYPOGRAPHY = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\N{MINUS SIGN}\N{RIGHT SINGLE QUOTATION MARK}\N{MICRO SIGN}",
    "-'\N{GREEK SMALL LETTER MU}",
    "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}",
)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """`text` without its differences of case, spacing and Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY))
    return " ".join(text.casefold().split())


def quoted(text: str) -> str:
    """`text` for a message: short, on one line, and with no terminal codes."""
    return json.dumps(text if len(text) <= 60 else text[:57] + "...", ensure_ascii=False)


def cell_text(value: object) -> str:
    """A value from memory or from a workbook, as a person would write it."""
    if isinstance(value, str):
        return value
    if isinstance(value, _FLOATS):
        return "" if math.isnan(value) else str(value + 0).removesuffix(".0")  # + 0 clears the sign of -0.0
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def is_gap(text: str) -> bool:
    return fold(text) in GAPS and text.strip() != "Na"  # sodium


def number(text: str, decimal: str) -> float | None:
    """The value of `text` when `decimal` is the decimal mark, or None."""
    text = fold(text)
    if _NUMBER[decimal].fullmatch(text) or _INFINITY.fullmatch(text):
        return float(text.translate(_PLAIN[decimal]))
    return None


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def is_pair(text: str) -> bool:
    """Whether `text` is two numbers, such as 120/80."""
    return _PAIR.fullmatch(fold(text)) is not None


def without_limit(text: str) -> str:
    """0.01 for <0.01, and any other text as it is."""
    return text[sign.end() :] if (sign := _LIMIT.match(text)) else text


def decimal_marks(cells: Iterable[object]) -> set[str]:
    """The decimal marks that `cells` prove: 1,5 and 1.234,5 prove a comma, and 1,234 proves nothing."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            possible = [mark for mark in ".," if number(cell, mark) is not None]
            if len(possible) == 1:
                marks.add(possible[0])
    return marks


def proven_decimal(cells: Iterable[object]) -> str | None:
    marks = decimal_marks(cells)
    return marks.pop() if len(marks) == 1 else None


def number_name(text: str, decimal: str) -> str | None:
    """The one spelling of a finite number, or None. Long integers keep every digit, as IDs must."""
    if _INTEGER.fullmatch(folded := fold(text)):
        return str(int(folded))
    value = number(text, decimal)
    return float_name(value) if value is not None and math.isfinite(value) else None


def float_name(value: float) -> str:
    return str(int(value)) if value.is_integer() else repr(value)


def category_key(value: object) -> str:
    """The key under which two spellings are the same category."""
    text = fold(cell_text(value))
    if text[:1].isalpha():
        return text
    return number_name(text, ".") or number_name(text, ",") or text
