"""Whether recordings have labels at all. A patient's own recording often has none."""

from ..errors import InputError
from .keys import KeyOptions
from .samples import Part, Wanted
from .sources import open_source


def has_labels(data: object, target: str) -> bool:
    """`data` is a file or a table."""
    return any(_is_labelled(part, target) for part in open_source(data, KeyOptions(target=target)).parts)


def _is_labelled(part: Part, target: str) -> bool:
    try:
        marks = part.read(Wanted(target=target)).marks
    except InputError:  # it has nothing of that name; any other fault shows when its samples are read
        return False
    return marks is not None and bool(marks.table.categories(marks.column)[1])
