"""Where the table lies among a file's rows: titles, then a header or none, records, perhaps totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from ..errors import InputError
from .cells import DASHES, fold, is_gap, is_number, number, tidy, without_limit
from .dates import is_date
from .limits import check_size

HEAD_ROWS = 200  # how far into a file the header is sought
_SORT_SAMPLE = 20  # cells of each column, from the bottom of those rows
_DISTINCT_BY_DESIGN = 50  # so many whole numbers do not all differ by chance
_MISTYPED = re.compile(r"[0-9][0-9.,]*[OolI][0-9.,]*")  # 12O

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """What the user says of the header."""

    columns: Sequence[str] | None = None
    row: int | None = None  # from 1, or 0 for none

    @property
    def head_rows(self) -> int:
        return max(0, self.row or 0) + HEAD_ROWS


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each field of a record
    start: int  # how many rows lie above the first record
    padded: bool = False  # the header is short, so the last field must stay empty


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of fields. A tie goes to the wider, since titles and footers are short."""
    counts = Counter(len(row) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def find_layout(source: str, head: Sequence[Row], given: Header) -> Layout:
    """Tell the header from titles and records by how well each row fits the columns below it."""
    rows = {index: row for index, row in enumerate(head) if not is_blank(row)}
    if not rows:
        raise InputError(f"{source} is empty. Export the table again.")
    header = given.row - 1 if given.row else None
    if header is not None:
        if header not in rows:
            raise InputError(f"{source} has nothing in row {given.row}. Give --header-row the row of names.")
        rows = {index: row for index, row in rows.items() if index >= header}
    width = usual_width([row for row in rows.values() if len(row) > 1] or list(rows.values()))
    check_size(source, 0, width)
    full = [row for row in rows.values() if len(row) == width]
    used = [column for column in range(width) if any(row[column].strip() for row in full)]
    fit = _Fit.of(full)

    def is_title(index: int) -> bool:
        row = rows[index]
        if _is_numbering(row) and fit.score(rows.get(index + 1, ())) < 0:
            return True
        return len(row) < width - 1 or _filled(row) <= min(2, len(used) / 2)

    wide = {index: row for index, row in rows.items() if not is_title(index)} or rows
    if given.row is None:
        header = _find_header(wide, fit, given.columns)
    if header is None:
        # Sparse rows that adjoin the first full one are records too.
        start = min(rows if given.row == 0 else wide)
        while len(row := rows.get(start - 1, ())) == width and fit.score(row) >= 0:
            start -= 1
        if given.columns is None and 0 < len(above := rows.get(start - 1, ())) < width:
            raise ragged(source, start + 1, width, len(above))
        return Layout(_given_names(source, given.columns, start, width, used), start)
    start = header + 1
    if start in rows and fit.is_rule(rows[start]):
        start += 1
    below = {index: row for index, row in rows.items() if index >= start}
    if not below:
        raise InputError(f"{source} has a header but no rows. Export the table again with its records.")
    if given.columns is not None and not _same(rows[header], given.columns):
        if given.row:
            return Layout(_given_names(source, given.columns, start, width, used), start)
        raise InputError(
            f"{source}, row {header + 1}: this looks like a header, and its names differ from --columns. "
            f"Give --header-row {header + 1} to replace them, or --header-row 0 if the row is a record."
        )
    second, *later = below.values()
    if not given.row and fit.is_second_header(second, later):
        raise InputError(
            f"{source}, row {min(below) + 1}: this looks like units or a second header. "
            f"Delete it, or if it is a record, give --header-row {header + 1}."
        )
    return _header_layout(source, rows[header], start, below)


def _find_header(rows: dict[int, Row], fit: "_Fit", columns: Sequence[str] | None) -> int | None:
    above = list(takewhile(lambda index: not fit.is_record(rows[index]), rows))
    if columns is not None and (same := [index for index in above if _same(rows[index], columns)]):
        return same[0]
    unlike = [index for index in above if fit.score(rows[index]) < 0 or fit.is_axis(rows[index])]
    if fit.sorts:
        # Export details, group names and units are sparser or less wordy than names, or stand apart.
        def rank(index: int) -> tuple[int, int, int]:
            words = sum(_sort(cell) == "text" for cell in rows[index])
            return _filled(rows[index]), words, index - above.index(index)

        return max(unlike, key=rank, default=None)
    if not above or (columns is not None and above[0] not in unlike) or fit.recurs(rows[above[0]]):
        return None
    return above[0]


@dataclass(frozen=True)
class _Fit:
    """What the columns hold, and so whether a row belongs among the records."""

    sorts: dict[int, str]  # the columns of numbers or dates
    has_text: bool
    repeating: dict[int, Counter[str]]  # in a table with none of those, the columns of categories

    @staticmethod
    def of(rows: Sequence[Row]) -> "_Fit":
        sorts, has_text = {}, False
        columns = list(zip(*rows, strict=True))
        for column, cells in enumerate(columns):
            seen = Counter(islice(filter(None, map(_sort, reversed(cells[1:] or cells))), _SORT_SAMPLE))
            has_text |= seen["text"] * 2 > seen.total()
            for sort in ("date", "number"):
                if seen[sort] and seen[sort] * 2 >= seen.total():
                    sorts[column] = sort
        counts = [] if sorts else [Counter(map(fold, cells)) for cells in columns]
        repeating = {column: seen for column, seen in enumerate(counts) if len(seen) < len(rows)}
        return _Fit(sorts, has_text, repeating)

    def is_record(self, row: Row) -> bool:
        return self.score(row) > 0 and not row[0].strip().endswith(":") and not self.is_axis(row)

    def score(self, row: Row) -> int:
        """Cells that are like their column, less those that are not."""
        if not self.sorts:
            counts = [
                seen[fold(cell)] for c, cell in enumerate(row) if cell and (seen := self.repeating.get(c))
            ]
            return sum(1 if count > 1 else -1 for count in counts)
        return sum(1 if _sort(cell) == sort else -1 for cell, sort in self._cells(row))

    def recurs(self, row: Row) -> bool:
        """Whether a cell of `row` is also a value further down its column."""
        return any(seen[fold(row[c])] > 1 for c, seen in self.repeating.items() if c < len(row) and row[c])

    def is_axis(self, row: Row) -> bool:
        """Whether `row` is a header such as `400,410,420,label`, with evenly spaced numbers for names."""
        values = [value for cell in row if (value := number(cell, ".")) is not None]
        steps = {round(after - before, 6) for before, after in pairwise(values)}
        worded = any(_sort(cell) == "text" for cell, _ in self._cells(row))
        return worded and len(values) >= 3 and len(steps) == 1 and min(steps) > 0

    def is_rule(self, row: Row) -> bool:
        """Whether `row` is an underline, units that are all "-", or a form's numbers for its columns."""
        # A record can be 1, 2, 3 as well, but not with a number where its column has text.
        is_numbering = self.has_text and len(row) > 2 and all(row) and _is_numbering(row)
        return is_numbering or not "".join(row).strip(" -")

    def is_second_header(self, row: Row, later: Sequence[Row]) -> bool:
        cells = [cell for cell, _ in self._cells(row)]
        recurring = {cell for other in later for cell in other}  # a code for "not measured" recurs
        words = [cell for cell in cells if _sort(cell) == "text" and cell not in recurring]
        return len(self.sorts) > 1 and 0 < len(words) == len(cells)

    def _cells(self, row: Row) -> list[tuple[str, str]]:
        return [(row[c], sort) for c, sort in self.sorts.items() if c < len(row) and _sort(row[c])]


def _sort(cell: str) -> str | None:
    if is_gap(cell) or cell.strip() in DASHES:
        return None
    if is_number(without_limit(cell).lstrip(" =")) or _MISTYPED.fullmatch(cell):
        return "number"
    return "date" if is_date(cell) else "text"


def _is_numbering(row: Row) -> bool:
    """Whether `row` is 1, 2, 3 and so on, or the same from 0."""
    cells = list(filter(None, map(str.strip, row)))
    first = 0 if cells[0] == "0" else 1
    return len(cells) > 1 and all(cell == str(place) for place, cell in enumerate(cells, first))


def _filled(row: Row) -> int:
    """Cells with something in them. The first always counts, as row numbers have no name."""
    return 1 + sum(bool(cell.strip()) for cell in row[1:])


def _same(row: Row, columns: Sequence[str]) -> bool:
    return [fold(cell) for cell in row if cell.strip()] == [fold(name) for name in columns if name.strip()]


def _given_names(
    source: str, columns: Sequence[str] | None, start: int, width: int, used: list[int]
) -> list[str]:
    if columns is None:
        raise InputError(
            f"{source} has no header: row {start + 1} looks like a record. "
            f"Name its {used[-1] + 1} columns with --columns, or give the row of names with --header-row."
        )
    if not used[-1] < len(columns) <= width:
        raise InputError(
            f"{source} has {used[-1] + 1} columns, but --columns names {len(columns)}. "
            "Name each once, or give the right --separator."
        )
    return [tidy(name) for name in columns] + [""] * (width - len(columns))


def _header_layout(source: str, row: Row, start: int, records: dict[int, Row]) -> Layout:
    names = [tidy(cell) for cell in row]
    width = Counter(map(len, records.values())).most_common(1)[0][0]
    full = [record for record in records.values() if len(record) == width]
    if len(names) >= width and not any(names[width:]):
        return Layout(names[:width], start)
    if len(names) < width and all(is_blank(record[len(names) :]) for record in full):
        return Layout(names + [""] * (width - len(names)), start, padded=True)
    if len(names) == width - 1 and _are_row_numbers([record[0] for record in full]):
        return Layout(["", *names], start)
    index = next(index for index, record in records.items() if len(record) == width)
    raise ragged(source, index + 1, width, len(names))


def _are_row_numbers(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"\s*[0-9]{1,18}\s*", cell) for cell in cells):
        return False
    values = list(map(int, cells))
    # A few measurements can be distinct by chance, so a short column must also be in order.
    return len(set(values)) == len(values) and (
        len(values) >= _DISTINCT_BY_DESIGN or values == sorted(values)
    )


def ragged(source: str, row: int, found: int, expected: int) -> InputError:
    advice = "Quote any cell that holds the separator" if found > expected else "Complete the row"
    return InputError(
        f"{source}, row {row}: {found} {'field' if found == 1 else 'fields'} where {expected} are expected, "
        f"so values could land in the wrong columns. {advice}, or delete it if it is not a record. "
        "If the whole table is misread, give --separator or --header-row."
    )
