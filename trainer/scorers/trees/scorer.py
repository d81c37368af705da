"""A sum of trees, in float and in integer form."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field

from ...inputs.input import NO_POSITION, Input
from ...support.arrays import Floats, Ints, Positions, Values
from ...support.frozen import Int32, require
from ..protocol import Description, IntegerScorer, Scorer, SelfTest
from ..scale import finest_bits, require_rounded
from ..sweeps import SAMPLE_BYTES, range_ends, room
from .leaves import leaf_positions
from .tree import FloatTree, IntegerSplit, IntegerTree
from .witnesses import Witnesses

_DECIMALS = 11  # of the float score


class IntegerSumOfTrees(IntegerScorer):
    """Thresholds are positions, and each tree's lowest leaf is 0."""

    shape: Literal["trees"] = "trees"
    bias: Int32
    trees: tuple[IntegerTree, ...] = Field(min_length=1)

    def score(self, positions: Positions) -> Ints:
        values = np.where(np.array(positions) == NO_POSITION, np.nan, positions)
        score = np.full(values.shape[1], self.bias, dtype=np.int64)
        for tree in self.trees:
            score += np.array(tree.leaves)[tree.descend(values)]
        return score

    def peak(self, inputs: Sequence[Input]) -> int:
        """No partial sum, and no difference between two scores, is larger in size than this."""
        for tree in self.trees:
            require(tree.splits and min(tree.leaves) >= 0, "a tree has no split, or a negative leaf")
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
        return abs(self.bias) + sum(max(tree.leaves) for tree in self.trees)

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


class SumOfTrees(Scorer):
    shape: Literal["trees"] = "trees"
    bias: float
    trees: tuple[FloatTree, ...] = Field(min_length=1)

    def score(self, values: Values) -> Floats:
        matrix = np.array(values)
        score = np.full(matrix.shape[1], self.bias)
        for tree in self.trees:
            score += np.array(tree.leaves)[tree.descend(matrix)]
        # Votes such as 0.2 + 0.4 + 0.9 must tie with 1.5 whatever their order.
        return score.round(_DECIMALS)

    def scaled(self, factor: float, shift: float = 0.0) -> Self:
        trees = [
            tree.model_copy(update={"leaves": tuple(leaf * factor for leaf in tree.leaves)})
            for tree in self.trees
        ]
        return type(self)(bias=self.bias * factor + shift, trees=trees)

    def describe(self, inputs: Sequence[Input], score_names: Sequence[str]) -> Description:
        return Description(f"{len(self.trees):,} trees.", [])

    def harm_of_step(self, index: int, coarser: Input, seen: float) -> float:
        return math.inf  # any rounding can send a value down the other branch

    def rounding(self, inputs: Sequence[Input]) -> float:
        """A value within half a step of a threshold may take the other branch, in any tree."""
        return sum(max(tree.leaves) - min(tree.leaves) for tree in self.trees)

    def rounding_of(self, inputs: Sequence[Input], names: Collection[str]) -> float:
        """Rounding could move the score anywhere, which would excuse every changed label. So it excuses none."""
        return 0.0

    def error(self, inputs: Sequence[Input], integer: IntegerScorer) -> float:
        """A bound on the difference between the two scores, in integer units. Both reach the same leaves."""
        assert isinstance(integer, IntegerSumOfTrees)
        return self._error(integer.bits, integer.bias, [np.array(tree.leaves) for tree in integer.trees])

    def _error(self, bits: int, bias: int, leaves: list[Ints]) -> float:
        errors = [twin - np.ldexp(tree.leaves, bits) for tree, twin in zip(self.trees, leaves, strict=True)]
        # A record takes one leaf of each tree, so its error lies between the sums of their least and greatest.
        ends = np.sum([(error.min(), error.max()) for error in errors], axis=0)
        worst = float(np.abs(ends + bias - math.ldexp(self.bias, bits)).max())
        return worst + math.ldexp(10.0**-_DECIMALS, bits)  # the float score is rounded to these decimals

    def quantise(
        self, inputs: Sequence[Input], tolerance: float, bits: int | None = None
    ) -> Iterator[IntegerSumOfTrees]:
        """Integer forms within `tolerance`, those with the shortest leaves first, and last the most exact."""
        splits = [_on_grid(tree, inputs) for tree in self.trees]
        # A tree's lowest leaf goes into the bias, and its other leaves then reach up to twice as far.
        peak = abs(self.bias) + 3 * sum(max(map(abs, tree.leaves)) for tree in self.trees)
        finest = finest_bits(peak, bits)
        for scale in range(min(0, finest) if bits is None else bits, finest + 1):
            bias, leaves = self._rounded(scale)
            if scale == finest or self._error(scale, bias, leaves) <= math.ldexp(tolerance, scale):
                trees = [
                    IntegerTree(splits=nodes, leaves=values.tolist())
                    for nodes, values in zip(splits, leaves, strict=True)
                ]
                yield IntegerSumOfTrees(bits=scale, bias=bias, trees=trees)

    def check_rounding(self, inputs: Sequence[Input], integer: IntegerScorer) -> None:
        assert isinstance(integer, IntegerSumOfTrees)
        bias, leaves = self._rounded(integer.bits)
        require_rounded(integer.bias == bias and len(integer.trees) == len(self.trees), "bias")
        for tree, twin, values in zip(self.trees, integer.trees, leaves, strict=True):
            require_rounded(twin.splits == _on_grid(tree, inputs), "threshold of a split")
            require_rounded(list(twin.leaves) == values.tolist(), "value of a leaf")

    def _rounded(self, bits: int) -> tuple[int, list[Ints]]:
        """The bias, and each tree's leaves above its lowest. They round down, so that a tied vote stays negative."""
        leaves = [np.floor(np.ldexp(tree.leaves, bits)).astype(np.int64) for tree in self.trees]
        bias = math.floor(math.ldexp(self.bias, bits)) + sum(int(values.min()) for values in leaves)
        return bias, [values - values.min() for values in leaves]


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
