"""Kernels for a sum of trees."""

from dataclasses import dataclass

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.trees.scorer import IntegerSumOfTrees
from ...c.rom import Column, Rom, array
from ...interface import Field, Interface
from ...stages.screening.quick import QuickCheck, quick_check
from ...stages.screening.table import screening
from ..protocol import Kernel
from .leaves import Scores, leaf_rows
from .splits import LeftSet, left_set
from .tables import MOST_NOTES, tables
from .unrolled import unroll

# Positions are also compared with a sign, which costs them a bit.
_WIDEST_NARROW_SPAN = 2**15 - 4
_MOST_INLINED_SPLITS = 64
_LARGEST_UNSIGNED = 2**16 - 1  # with any compiler


@dataclass(frozen=True, kw_only=True)
class TreesKernel(Kernel):
    starts: list[tuple[int, str]]  # each score with every tree at its lowest leaf, and that in points
    step: int  # what 1 of a leaf adds to a score
    total_type: str  # of a sum of leaves
    sets: Rom | None  # if any split is on categories


@dataclass(frozen=True)
class UnrolledTree:
    body: list[str]
    outputs: tuple[int, ...]
    leaves: Rom | None  # if it has several outputs


@dataclass(frozen=True, kw_only=True)
class UnrolledTrees(TreesKernel):
    signed_position_type: str
    checks: list[tuple[Field, QuickCheck]]
    trees: list[UnrolledTree]
    keeps_trees_apart: bool  # each is a function that is called


@dataclass(frozen=True, kw_only=True)
class TabledTrees(TreesKernel):
    tables: dict[str, Rom]
    notes_end_at: int | None  # the row, if the tables go on beyond it


def trees_kernel(model: Model, interface: Interface, optimize: Optimize) -> TreesKernel:
    scorer, prefix, fields = model.integer.scorer, interface.prefix, interface.fields
    assert isinstance(scorer, IntegerSumOfTrees)
    sets, scores = _place_sets(interface, scorer), Scores(model.head.score_names, scorer.bits, scorer.step)
    columns = {}
    if sets and optimize == "size":
        by_set = [1 if field.input.categories else 0 for field in fields]
        columns["by_set"] = Column(by_set, "1: its splits are on sets of categories")
    screened = screening(interface, columns, widest_narrow_span=_WIDEST_NARROW_SPAN)
    shared = TreesKernel(
        template=f"kernels/trees/{optimize}.h.j2",
        screening=screened,
        starts=[(bias, scores.note(output, bias)) for output, bias in enumerate(scorer.biases)],
        step=scorer.step,
        total_type="unsigned" if max(scorer.highest) <= _LARGEST_UNSIGNED and scorer.step > 1 else "uint32_t",
        sets=array(prefix, "sets", [member for members in sets for member in members]) if sets else None,
    )
    if optimize == "size":
        leaves = sum(len(tree.leaves) for tree in scorer.trees)
        walked = tables(interface, scorer, scores, sets)
        if scorer.outputs > 1:
            walked["starts"] = array(prefix, "starts", scorer.biases, [note for _, note in shared.starts])
        return TabledTrees(
            **vars(shared),
            tables=walked,
            notes_end_at=MOST_NOTES if leaves > MOST_NOTES else None,
        )
    return UnrolledTrees(
        **vars(shared),
        signed_position_type="int" if screened.narrow else "int32_t",
        checks=[(field, quick_check(field)) for field in fields],
        keeps_trees_apart=_keeps_trees_apart(scorer),
        trees=[
            UnrolledTree(
                unroll(interface, tree, scores, sets), tree.outputs, leaf_rows(prefix, number, tree, scores)
            )
            for number, tree in enumerate(scorer.trees)
        ],
    )


def _keeps_trees_apart(scorer: IntegerSumOfTrees) -> bool:
    """Calls take up to half the flash off a large ensemble, and cost about ten instructions a tree.

    Trained trees are chosen to fit a flash budget. An imported forest with one score is left as quick as it can be.
    """
    return scorer.branches > _MOST_INLINED_SPLITS and (scorer.step > 1 or scorer.outputs > 1)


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
