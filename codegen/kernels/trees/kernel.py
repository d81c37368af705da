"""Kernels for a sum of trees.

For speed, a tree is unrolled into branches, whose leaves add to the sums (`adding`) or return a value (`returning`).
For size, one loop walks a stream of bytes (`packed`) or tables (`tabled`). Each has the template of that name.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....trainer.model.model import Model, Optimize
from ....trainer.scorers.trees.scorer import IntegerSumOfTrees
from ....trainer.scorers.trees.tree import IntegerTree
from ...c.comments import noted
from ...c.rom import Column, Rom, array
from ...interface import Field, Interface
from ...stages.screening.quick import QuickCheck, quick_check
from ...stages.screening.table import screening
from ..protocol import Kernel
from ..registers import high_sums
from .leaves import Scores, adding_leaves, leaf_rows, returned_leaves
from .packed import Packing, packing_of, stream
from .splits import LeftSet, left_set
from .tables import LEAST_SAVING, MOST_NOTES, shared_outputs, tables
from .unrolled import WIDEST_NARROW_SPAN, unroll

_MOST_INLINED_SPLITS = 64
# By the test for a CPU. With more, positions would be stored and loaded again between any two trees.
_MOST_POSITIONS_IN_REGISTERS = {"defined(__thumb2__)": 9, "defined(__riscv)": 20}
_MOST_ADDITIONS = 5  # in the average leaf. Each takes some eight bytes, where a cell of a table takes two.
_BYTE = 2**8
_LARGEST_INT, _LARGEST_UNSIGNED = 2**15 - 1, 2**16 - 1  # with any compiler


@dataclass(frozen=True, kw_only=True)
class TreesKernel(Kernel):
    starts: list[tuple[int, str]]  # each score with every tree at its lowest leaf, and that in points
    step: int  # what 1 of a leaf adds to a score
    sets: Rom | None  # if any split is on categories


@dataclass(frozen=True, kw_only=True)
class UnrolledTrees(TreesKernel):
    checks: list[tuple[Field, QuickCheck]]
    roomy_cpus: list[str]  # the tests for those CPUs whose registers can hold the positions


@dataclass(frozen=True, kw_only=True)
class AddingTrees(UnrolledTrees):
    bodies: list[list[str]]
    in_high_registers: int  # on a Cortex-M0, so many of the first sums


@dataclass(frozen=True)
class ReturningTree:
    body: list[str]
    outputs: tuple[int, ...]
    leaves: Rom | None  # if it cannot return their values
    returns_both: bool  # of two values, as the bytes of one number. Trees of three classes have two.


@dataclass(frozen=True, kw_only=True)
class ReturningTrees(UnrolledTrees):
    total_type: str  # of a sum of leaves
    trees: list[ReturningTree]
    # Each is a function that is called, unless the positions are in registers.
    # That takes up to half the flash off, and costs about ten instructions a tree.
    keeps_trees_apart: bool
    # These two are for a `score_step`.
    starts_in_steps: list[int]
    opaque_sums: set[int]  # those of several trees, or GCC would copy the head's ranking into their leaves


@dataclass(frozen=True, kw_only=True)
class PackedTrees(TreesKernel):
    packing: Packing
    stream: list[str]


@dataclass(frozen=True, kw_only=True)
class TabledTrees(TreesKernel):
    tables: dict[str, Rom]
    outputs: tuple[int, ...] | None  # of each tree, if all have the same
    notes_end_at: int | None  # the row, if the tables go on beyond it


def trees_kernel(model: Model, interface: Interface, optimize: Optimize) -> TreesKernel:
    scorer, prefix = model.integer.scorer, interface.prefix
    assert isinstance(scorer, IntegerSumOfTrees)
    sets, scores = _place_sets(interface, scorer), Scores(model.head.score_names, scorer.bits, scorer.step)
    columns = {}
    if sets and optimize == "size":
        by_set = [1 if field.input.categories else 0 for field in interface.fields]
        columns["by_set"] = Column(by_set, "1: its splits are on sets of categories")
    shared = TreesKernel(
        template="kernels/trees/shared.h.j2",
        screening=screening(interface, columns, widest_narrow_span=WIDEST_NARROW_SPAN),
        starts=[(bias, scores.note(output, bias)) for output, bias in enumerate(scorer.biases)],
        step=scorer.step,
        sets=array(prefix, "sets", [member for members in sets for member in members]) if sets else None,
    )
    specialise = _for_size if optimize == "size" else _for_speed
    return specialise(shared, interface, scorer, scores, sets)


def _for_size(
    shared: TreesKernel,
    interface: Interface,
    scorer: IntegerSumOfTrees,
    scores: Scores,
    sets: Mapping[LeftSet, int],
) -> TreesKernel:
    walked, packing = tables(interface, scorer, scores, sets), packing_of(interface, scorer)
    if packing and packing.size + LEAST_SAVING <= sum(each.size for each in walked.values()):
        return PackedTrees(
            **vars(replace(shared, template="kernels/trees/packed.h.j2")),
            packing=packing,
            stream=stream(interface, scorer, scores),
        )
    if scorer.outputs > 1:
        notes = [note for _, note in shared.starts]
        walked["starts"] = array(interface.prefix, "starts", scorer.biases, notes)
    cells = sum(len(tree.leaves) for tree in scorer.trees)
    return TabledTrees(
        **vars(replace(shared, template="kernels/trees/tabled.h.j2")),
        tables=walked,
        outputs=shared_outputs(scorer),
        notes_end_at=MOST_NOTES if cells > MOST_NOTES else None,
    )


def _for_speed(
    shared: TreesKernel,
    interface: Interface,
    scorer: IntegerSumOfTrees,
    scores: Scores,
    sets: Mapping[LeftSet, int],
) -> TreesKernel:
    """Trained trees count their leaves in steps, and are chosen to fit a flash budget.

    An imported forest is made as quick as it can be.
    """
    prefix, fields = interface.prefix, interface.fields
    unrolled = UnrolledTrees(
        **vars(shared),
        checks=[(field, quick_check(field)) for field in fields],
        roomy_cpus=[cpu for cpu, most in _MOST_POSITIONS_IN_REGISTERS.items() if len(fields) <= most],
    )
    if scorer.step == 1 and _additions_per_leaf(scorer) <= _MOST_ADDITIONS:
        return AddingTrees(
            **vars(replace(unrolled, template="kernels/trees/adding.h.j2")),
            bodies=[_adding_body(interface, tree, scores, sets) for tree in scorer.trees],
            in_high_registers=high_sums(scorer.outputs),
        )
    trees, keeps_trees_apart = [], scorer.branches > _MOST_INLINED_SPLITS
    for number, tree in enumerate(scorer.trees):
        # In a function of its own, such a constant would take more flash on a Cortex-M0 than a row does.
        returns_both = len(tree.outputs) == 2 and max(tree.leaves) < _BYTE and not keeps_trees_apart
        body = unroll(interface, tree, returned_leaves(prefix, tree, scores, returns_both), sets)
        rows = None if returns_both else leaf_rows(prefix, number, tree, scores)
        trees.append(ReturningTree(body, tree.outputs, rows, returns_both))
    trees_by_output = Counter(output for tree in scorer.trees for output in tree.outputs)
    return ReturningTrees(
        **vars(replace(unrolled, template="kernels/trees/returning.h.j2", score_step=_score_step(scorer))),
        total_type="unsigned" if max(scorer.highest) <= _LARGEST_UNSIGNED and scorer.step > 1 else "uint32_t",
        trees=trees,
        keeps_trees_apart=keeps_trees_apart,
        starts_in_steps=[bias // scorer.step for bias in scorer.biases],
        opaque_sums={output for output, count in trees_by_output.items() if count > 1},
    )


def _score_step(scorer: IntegerSumOfTrees) -> int:
    """Trained trees of several classes start from whole steps, as their leaves are."""
    is_whole = not any(bias % scorer.step for bias in scorer.biases)
    furthest = max(map(abs, scorer.biases)) // scorer.step + max(scorer.highest)
    return scorer.step if scorer.outputs > 1 and is_whole and 2 * furthest <= _LARGEST_INT else 1


def _adding_body(
    interface: Interface, tree: IntegerTree, scores: Scores, sets: Mapping[LeftSet, int]
) -> list[str]:
    body = unroll(interface, tree, adding_leaves(interface.prefix, tree, scores), sets)
    if not any("_plus(sums" in line for line in body):
        body.insert(0, noted("(void)sums;", "every leaf that a record can reach adds nothing"))
    return body


def _additions_per_leaf(scorer: IntegerSumOfTrees) -> float:
    additions = sum(int(np.count_nonzero(tree.leaves)) for tree in scorer.trees)
    return additions / (scorer.branches + len(scorer.trees))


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
