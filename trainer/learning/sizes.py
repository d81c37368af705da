"""The sizes of front end that are tried, the scorers that follow each, and how they did."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset
from ..fitting.search import Search
from ..fitting.settings import AUTO, Setting, grid
from ..methods import METHODS
from ..support.arrays import Floats
from .costs import FLASH, Costs

_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 20, 24)
# This and the largest size get every scorer. The others get straight lines, which are quick to fit.
_SMALL_SIZE = 8
_LARGE_SCORER = 4096  # bytes
_SMALLER_AS_TABLES = 3  # a scorer's table-driven kernel is at most so many times smaller than its estimate


@dataclass(frozen=True)
class Size:
    """Its merit is cross-validated, and its costs are estimates for a Cortex-M0."""

    features: int
    merit: float
    instructions: int  # per hop
    flash_bytes: int
    ram_bytes: int
    has_straight_lines: bool  # or else the instructions leave out what its scorer takes beyond those


def straight_lines(data: Dataset, features: int) -> Setting:
    return grid("additive", data, features, {"segments": 1})[0]


def settings_for(data: Dataset, method: str, is_fixed: bool, costs: Costs, limits: Floats) -> list[Setting]:
    """For the first so many of the shortlist. Scorers that are sure to exceed the limit on flash are left out."""
    assert data.shortlist
    largest, settings = len(data.shortlist), []
    for size in [largest] if is_fixed else _sizes(method, largest, bool(np.isfinite(limits).any())):
        lines = straight_lines(data, size)
        if method in (AUTO, "additive"):
            settings.append(lines)
        if size in (_SMALL_SIZE, largest) or method not in (AUTO, "additive"):
            others = [
                each for each in grid(method, data, size) if method != AUTO or _suits_auto(each, data.outputs)
            ]
            if costs.optimize == "size":
                # A table holds flat curves too, so pruning saves nothing.
                others = [each for each in others if "curves" not in each.plan.options]
            room = max(0.0, limits[FLASH] - costs.total(data.shortlist[:size])[FLASH])
            smallest = min(each.flash(data.outputs) for each in others)
            most = max(lines.flash(data.outputs) + _SMALLER_AS_TABLES * room, smallest)
            settings += [each for each in others if each.flash(data.outputs) <= most]
    return list(dict.fromkeys(settings))


def _sizes(method: str, largest: int, has_budget: bool) -> list[int]:
    """The largest fills a budget, and its last fit may just exceed that. So one feature fewer is tried too."""
    fewest = 1 if method == AUTO else METHODS[method].fewest_features
    smaller = {*_SIZES, largest - 1} if has_budget else _SIZES
    return [*sorted(size for size in smaller if fewest <= size < largest), largest]


def _suits_auto(setting: Setting, outputs: int) -> bool:
    """Features that were chosen for straight lines leave little for a large scorer to find, and it is slow to fit."""
    is_small = setting.gives_curves or setting.flash(outputs) <= _LARGE_SCORER
    return is_small and not METHODS[setting.method].two_classes_only


def sizes_tried(search: Search, costs: Costs) -> list[Size]:
    """Each with the first of its scorers, which is the simplest."""
    simplest = {setting.features: setting for setting in reversed(search.settings)}
    merits = search.merits(list(simplest.values()))
    sizes: dict[int, Size] = {}
    for setting in sorted(merits, key=lambda setting: setting.features):
        size = _size(search.data, costs, setting, merits[setting])
        sizes.setdefault(size.features, size)
    return list(sizes.values())


def chosen_size(search: Search, costs: Costs, setting: Setting, features: int) -> Size | None:
    """Its scorer may use fewer `features` than it was offered."""
    merits = search.merits([setting])
    if not merits:
        return None
    return replace(_size(search.data, costs, setting, merits[setting]), features=features)


def _size(data: Dataset, costs: Costs, setting: Setting, merit: float) -> Size:
    # Under a budget, a fold may have found room for more features than the whole study did.
    own = (data.shortlist or [])[: setting.features]
    setting, lines = replace(setting, features=len(own)), straight_lines(data, len(own))
    estimates = costs.total(own)  # with straight lines
    estimates[FLASH] += max(0.0, setting.flash(data.outputs) - lines.flash(data.outputs))
    instructions, flash, ram = _rounded(estimates)
    return Size(len(own), merit, instructions, flash, ram, has_straight_lines=setting == lines)


def _rounded(estimates: Floats) -> list[int]:
    """To two digits."""
    return [int(round(estimate, 1 - math.floor(math.log10(estimate)))) for estimate in estimates.tolist()]
