"""Kernels for a sum of trees."""

from dataclasses import dataclass

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.trees.scorer import IntegerSumOfTrees
from ...c.rom import Column, Rom, array
from ...interface import Field, Interface
from ...stages.screening.quick import QuickCheck, quick_check
from ...stages.screening.table import screening
from ...units import points
from ..protocol import Kernel
from .splits import LeftSet, left_set
from .tables import MOST_NOTES, tables
from .unrolled import unroll

# Positions are also compared with a sign, which costs them a bit.
_WIDEST_NARROW_SPAN = 2**15 - 4


@dataclass(frozen=True, kw_only=True)
class TreesKernel(Kernel):
    start: int  # the score with every tree at its lowest leaf
    start_points: str
    sets: Rom | None  # if any split is on categories


@dataclass(frozen=True, kw_only=True)
class UnrolledTrees(TreesKernel):
    signed_position_type: str
    checks: list[tuple[Field, QuickCheck]]
    bodies: list[list[str]]


@dataclass(frozen=True, kw_only=True)
class TabledTrees(TreesKernel):
    tables: dict[str, Rom]
    notes_end_at: int | None  # the row, if the tables go on beyond it


def trees_kernel(model: Model, interface: Interface, optimize: Optimize) -> TreesKernel:
    scorer, prefix, fields = model.integer.scorer, interface.prefix, interface.fields
    assert isinstance(scorer, IntegerSumOfTrees)
    sets = _place_sets(interface, scorer)
    columns = {}
    if sets and optimize == "size":
        by_set = [1 if field.input.categories else 0 for field in fields]
        columns["by_set"] = Column(by_set, "1: its splits are on sets of categories")
    screened = screening(interface, columns, widest_narrow_span=_WIDEST_NARROW_SPAN)
    shared = TreesKernel(
        template=f"kernels/trees/{optimize}.h.j2",
        screening=screened,
        start=scorer.bias,
        start_points=points(scorer.bias, scorer.bits),
        sets=array(prefix, "sets", [member for members in sets for member in members]) if sets else None,
    )
    if optimize == "size":
        leaves = sum(len(tree.leaves) for tree in scorer.trees)
        return TabledTrees(
            **vars(shared),
            tables=tables(interface, scorer, sets),
            notes_end_at=MOST_NOTES if leaves > MOST_NOTES else None,
        )
    return UnrolledTrees(
        **vars(shared),
        signed_position_type="int" if screened.narrow else "int32_t",
        checks=[(field, quick_check(field)) for field in fields],
        bodies=[unroll(interface, tree, sets) for tree in scorer.trees],
    )


def _place_sets(interface: Interface, scorer: IntegerSumOfTrees) -> dict[LeftSet, int]:
    """Each different set of categories, and where it begins when they are laid end to end."""
    places: dict[LeftSet, int] = {}
    end = 0
    for split in (split for tree in scorer.trees for split in tree.splits if split.threshold is None):
        members = left_set(interface.fields[split.input].input, split)
        if members not in places:
            places[members] = end
            end += len(members)
    return places
