"""Dates and times written as text."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError

_CLOCK = r"\d{1,2}:[0-5]\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|\d\d?[- ]?{_MONTH}[- ]?(\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}}"
)
_TITRE = r"1:\d\d$"  # 1:40 is a dilution more often than a time
_DATE = re.compile(
    rf"({_DAY})([ t]{_CLOCK} ?(z|utc|[+-]\d\d(:?\d\d)?)?)?|(?!{_TITRE}){_CLOCK}", re.IGNORECASE
)

# Points always mean that the day comes first.
_DAY_FORMATS = [
    day + year
    for day in (
        "%d/%m/", "%m/%d/", "%d-%m-", "%m-%d-", "%d.%m.",
        "%d %b ", "%d-%b-", "%d%b", "%d %B ", "%b %d, ", "%B %d, ", "%b %d ",
    )
    for year in ("%Y", "%y")
]  # fmt: skip
_CLOCK_FORMATS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%H:%M:%S,%f", "%I:%M:%S %p", "%I:%M %p"]


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text.strip()) is not None


def microseconds(texts: list[str], refuse: Callable[[int, str], InputError]) -> NDArray[np.int64]:
    """Each text as a time since 1970. `refuse` words the error for the text at a position."""
    # pandas would read these two words from the clock.
    cells = pd.Index(["" if text in ("now", "today") else text for text in texts], dtype=object)
    iso = _parse(cells, "ISO8601")
    pending = np.flatnonzero(np.isnat(iso))
    if not len(pending):
        return iso.astype(np.int64)

    first = cells[pending[:1]]
    families = [[day, *(f"{day} {clock}" for clock in _CLOCK_FORMATS)] for day in _DAY_FORMATS]
    readings = []
    for formats in [*families, _CLOCK_FORMATS]:
        if all(np.isnat(_parse(first, form)[0]) for form in formats):
            continue
        times = iso.copy()
        for form in formats:
            unread = np.isnat(times)
            times[unread] = _parse(cells[unread], form)
        readings.append(times)

    best, *others = sorted(readings, key=lambda times: int(np.isnat(times).sum())) or [iso]
    advice = "Write dates like 2024-01-31 13:45:00."
    if np.isnat(best).any():
        raise refuse(int(np.isnat(best).argmax()), f"is not a date or a time like the others. {advice}")
    for other in others:
        # Only the time between the rows is used, and within one day that is the same either way.
        if not np.isnat(other).any() and (other - other[0] != best - best[0]).any():
            raise refuse(int((other != best).argmax()), f"could have the day or the month first. {advice}")
    return best.astype(np.int64)


def _parse(cells: "pd.Index[str]", form: str) -> NDArray[np.datetime64]:
    times = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
    return times.tz_localize(None).to_numpy().astype("datetime64[us]")
