"""Which channels are the axes of one sensor."""

import re
from collections.abc import Sequence


def sensors(names: Sequence[str]) -> list[tuple[int, ...]]:
    """Each two or three names that differ only in x, y and z, such as ax_mg and ay_mg, by their indices."""
    groups: dict[tuple[str, str], dict[str, int]] = {}
    for index, name in enumerate(names):
        for axis in re.finditer("[xyzXYZ]", name):
            groups.setdefault((name[: axis.start()], name[axis.end() :]), {})[axis[0].lower()] = index
    return [tuple(sorted(axes.values())) for axes in groups.values() if len(axes) > 1]
