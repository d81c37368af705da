"""A sum of trees, in float and in integer form. With several outputs, it has a bias for each."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import INT32_MAX, Floats, Ints, Positions, Values
from ...support.frozen import Int32, require
from ..protocol import Description, IntegerScorer, Scorer, SelfTest
from ..scale import finest_bits, require_rounded
from ..sweeps import SAMPLE_BYTES, range_ends, room
from .describing import describe_trees
from .leaves import leaf_positions
from .tree import FloatTree, IntegerSplit, IntegerTree, Terse, Tree
from .witnesses import Witnesses

_DECIMALS = 11  # of the float score, unless it stays below 1
_SMALLEST_SIZE = 1e-200


def _check_outputs(bias: float | Sequence[float], trees: Sequence[Tree[Any]]) -> None:
    require(np.ndim(bias) == 0 or np.size(bias) > 1, "a list of biases has at least two")
    outputs = np.size(bias)
    require(all(tree.outputs[-1] < outputs for tree in trees), "a tree adds to a score that does not exist")


def _scores(
    bias: float | Sequence[float], trees: Sequence[Tree[Any]], values: Floats, step: int = 1
) -> NDArray[Any]:
    scores = np.repeat(np.reshape(bias, (-1, 1)), values.shape[1], axis=1)
    for tree in trees:
        scores[tree.columns] += (tree.table.T * step).take(tree.descend(values), axis=1)
    return scores[0] if len(scores) == 1 else np.ascontiguousarray(scores.T)


def _by_output(outputs: int, trees: Sequence[Tree[Any]], parts: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """The total of the trees' parts, each of which has an entry for each of its tree's outputs."""
    total = np.zeros(outputs)
    for tree, part in zip(trees, parts, strict=True):
        total[tree.columns] += part
    return total


class IntegerSumOfTrees(Terse, IntegerScorer):
    """Thresholds are positions, and each tree adds 0 to an output at its lowest leaf."""

    shape: Literal["trees"] = "trees"
    bias: Int32 | tuple[Int32, ...]
    trees: tuple[IntegerTree, ...] = Field(min_length=1)
    step: int = Field(default=1, ge=1, le=INT32_MAX)  # what 1 of a leaf adds to a score

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_outputs(self.bias, self.trees)
        return self

    @property
    def outputs(self) -> int:
        return len(self.biases)

    @property
    def biases(self) -> tuple[int, ...]:
        return self.bias if isinstance(self.bias, tuple) else (self.bias,)

    def score(self, positions: Positions) -> Ints:
        values = np.where(np.array(positions) == NO_POSITION, np.nan, positions)
        return _scores(self.bias, self.trees, values, self.step)

    def peak(self, inputs: Sequence[Input]) -> int:
        """No partial sum, and no difference between two values of one score, is larger in size than this."""
        for tree in self.trees:
            require(tree.splits and min(tree.leaves) >= 0, "a tree has no split, or a negative leaf")
            require(max(tree.leaves) <= INT32_MAX, "the score could overflow 32 bits")
            for split in tree.splits:
                require(split.input < len(inputs), "a split names an input that does not exist")
                input = inputs[split.input]
                if input.categories:
                    fits = split.threshold is None and all(
                        0 <= c <= input.span + 1 for c in split.categories or ()
                    )
                else:
                    fits = split.threshold is not None and -1 <= split.threshold <= input.span
                require(fits, f'a split on "{input.name}" does not fit that input')
        return max(abs(bias) + self.step * most for bias, most in zip(self.biases, self.highest, strict=True))

    @property
    def highest(self) -> list[int]:
        """By output, the most that the leaves can add up to."""
        return list(
            map(int, _by_output(self.outputs, self.trees, (tree.table.max(axis=0) for tree in self.trees)))
        )

    @property
    def branches(self) -> int:
        return sum(len(tree.splits) for tree in self.trees)

    def explaining_work(self, inputs: Sequence[Input]) -> int:
        return 2 * len(inputs) * len(self.trees)  # each input takes two predictions

    def corners(self, inputs: Sequence[Input]) -> Ints:
        paths = [positions for tree in self.trees for positions in leaf_positions(inputs, tree)]
        return np.concatenate([range_ends(inputs), np.unique(paths, axis=0)])

    def probes(self, inputs: Sequence[Input]) -> Ints:
        return np.unique(Witnesses(inputs, self.trees).each(), axis=0)

    def self_test(self, inputs: Sequence[Input], record_bytes: int) -> SelfTest:
        limit = room(2 * SAMPLE_BYTES, record_bytes)  # a test that misses nothing is worth twice the flash
        witnesses = Witnesses(inputs, self.trees).merged(limit)
        if len(witnesses) <= limit:
            coverage = "They show any one wrong split or leaf that can change a score."
        else:
            witnesses = witnesses[: room(SAMPLE_BYTES, record_bytes)]
            coverage = "They are a sample: most wrong splits and leaves go unseen, so checksum the flash too."
        return SelfTest(np.concatenate([range_ends(inputs), witnesses]), coverage)


class SumOfTrees(Terse, Scorer):
    shape: Literal["trees"] = "trees"
    bias: float | tuple[float, ...]
    trees: tuple[FloatTree, ...] = Field(min_length=1)
    # If all leaves are multiples of this, the integer form counts those, which keeps its leaves short.
    step: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_outputs(self.bias, self.trees)
        return self

    @property
    def outputs(self) -> int:
        return int(np.size(self.bias))

    def score(self, values: Values) -> Floats:
        # Votes such as 0.2 + 0.4 + 0.9 must tie with 1.5 whatever their order.
        leading_zeros = max(0, -math.floor(math.log10(self._size())))
        return _scores(self.bias, self.trees, np.array(values)).round(_DECIMALS + leading_zeros)

    def _size(self) -> float:
        """No score is larger. It is never 0."""
        leaves = sum(max(map(abs, tree.leaves)) for tree in self.trees)
        return max(float(np.abs(self.bias).max()) + leaves, _SMALLEST_SIZE)

    def scaled(self, factor: float, shift: float = 0.0) -> Self:
        trees = [
            tree.model_copy(update={"leaves": tuple(leaf * factor for leaf in tree.leaves)})
            for tree in self.trees
        ]
        bias = (np.array(self.bias) * factor + shift).tolist()
        return type(self)(bias=bias, trees=trees, step=self.step * factor if self.step else None)

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        return Description(describe_trees(self.trees, inputs, self.outputs), [])

    def describe_rounding(self, bound: str) -> str:
        return (
            "In trees it does so only if the value lies within half a step of a split, and is rounded across it. "
            f"The only bound on that is {bound}, as if every tree went from its lowest leaf to its highest."
        )

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return math.inf  # any rounding can send a value down the other branch

    def rounding(self, inputs: Sequence[Input]) -> float:
        """A value within half a step of a threshold may take the other branch, in any tree."""
        if all(input.categories for input in inputs):
            return 0.0
        ranges = (np.ptp(tree.table, axis=0) for tree in self.trees)
        return float(_by_output(self.outputs, self.trees, ranges).max())

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        """Rounding could move the score anywhere, which would excuse every changed label. So it excuses none."""
        return 0.0

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        """A bound on the difference between the two scores, in integer units. Both reach the same leaves."""
        assert isinstance(integer, IntegerSumOfTrees)
        return self._error(integer.bits, integer.bias, [tree.table * integer.step for tree in integer.trees])

    def _error(self, bits: int, bias: int | tuple[int, ...], tables: list[Ints]) -> float:
        errors = [twin - np.ldexp(tree.table, bits) for tree, twin in zip(self.trees, tables, strict=True)]
        # A record takes one leaf of each tree, so its error lies between the sums of their least and greatest.
        least = _by_output(self.outputs, self.trees, (error.min(axis=0) for error in errors))
        greatest = _by_output(self.outputs, self.trees, (error.max(axis=0) for error in errors))
        worst = float(np.abs(np.array([least, greatest]) + bias - np.ldexp(self.bias, bits)).max())
        # The float score is rounded by less than this share of its size, in whatever unit it is given.
        return worst + math.ldexp(10.0**-_DECIMALS * self._size(), bits)

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerSumOfTrees]:
        """Integer forms within `tolerance`, those with the shortest leaves first, and last the most exact."""
        splits = [_on_grid(tree, inputs) for tree in self.trees]
        # A tree's lowest leaf goes into the bias, and its other leaves then reach up to twice as far.
        largest = (np.abs(tree.table).max(axis=0) for tree in self.trees)
        peak = float((np.abs(self.bias) + 3 * _by_output(self.outputs, self.trees, largest)).max())
        finest = finest_bits(peak, bits, self.outputs)
        scales = range(min(0, finest) if bits is None else bits, finest + 1)
        counted = [(scale, step) for scale in scales if (step := self._whole_step(scale)) > 1]
        for scale, step in [*counted, *((scale, 1) for scale in scales)]:
            bias, tables = self._rounded(scale, step)
            error = self._error(scale, bias, [table * step for table in tables])
            if (scale, step) == (finest, 1) or error <= math.ldexp(tolerance, scale):
                trees = [
                    IntegerTree(splits=nodes, leaves=table.ravel().tolist(), outputs=tree.outputs)
                    for tree, nodes, table in zip(self.trees, splits, tables, strict=True)
                ]
                yield IntegerSumOfTrees(bits=scale, bias=bias, trees=trees, step=step)

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerSumOfTrees)
        require_rounded(integer.step in (1, self._whole_step(integer.bits)), "step")
        bias, tables = self._rounded(integer.bits, integer.step)
        require_rounded(integer.bias == bias and len(integer.trees) == len(self.trees), "bias")
        for tree, twin, table in zip(self.trees, integer.trees, tables, strict=True):
            require_rounded(twin.splits == _on_grid(tree, inputs), "threshold of a split")
            require_rounded(twin.outputs == tree.outputs, "output of a tree")
            require_rounded(twin.table.tolist() == table.tolist(), "value of a leaf")

    def _whole_step(self, bits: int) -> int:
        """The integer form's step. It is 1 if leaves cannot be counted in steps."""
        step = round(math.ldexp(self.step or 0, bits))
        return step if 1 < step <= INT32_MAX else 1

    def _rounded(self, bits: int, step: int) -> tuple[int | tuple[int, ...], list[Ints]]:
        """The bias, and each tree's leaves above its lowest. They round down, so that a tied vote stays negative."""
        if self.step and step > 1:
            tables = [np.rint(tree.table / self.step).astype(np.int64) for tree in self.trees]
        else:
            tables = [np.floor(np.ldexp(tree.table, bits)).astype(np.int64) for tree in self.trees]
        lowest = [table.min(axis=0) for table in tables]
        totals = np.floor(np.ldexp(self.bias, bits)) + step * _by_output(self.outputs, self.trees, lowest)
        bias = int(totals[0]) if self.outputs == 1 else tuple(map(int, totals))
        return bias, [table - least for table, least in zip(tables, lowest, strict=True)]


def _on_grid(tree: FloatTree, inputs: Sequence[Input]) -> tuple[IntegerSplit, ...]:
    return tuple(
        IntegerSplit(
            input=split.input,
            threshold=None
            if split.threshold is None
            else inputs[split.input].position_below(split.threshold),
            categories=split.categories,
            missing_left=split.missing_left,
            left=split.left,
        )
        for split in tree.splits
    )
