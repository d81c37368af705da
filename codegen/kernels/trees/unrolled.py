"""A tree as branches. They compare positions, of which a missing one is all ones.

Compared without a sign, a missing position is the highest and goes right. With a sign it goes left.
"""

from collections.abc import Mapping, Sequence

from ....trainer.scorers.trees.reach import PositionReach
from ....trainer.scorers.trees.tree import IntegerSplit, IntegerTree
from ...c.branches import Condition, Leaf, Node, branch, lines
from ...c.comments import noted
from ...interface import Interface
from .splits import LeftSet, describe_sides, left_set

# That an AVR can compare in 16 bits, of which the sign takes one.
WIDEST_NARROW_SPAN = 2**15 - 4


def unroll(
    interface: Interface, tree: IntegerTree, leaves: Sequence[Leaf], sets: Mapping[LeftSet, int]
) -> list[str]:
    """The body of the tree's function. `sets` gives each set's place in their table."""
    children, sides = tree.children(), _sides(interface, tree)
    # By the index of a split, or ~index of a leaf, as in `children`.
    nodes: dict[int, Node] = {~index: leaf for index, leaf in enumerate(leaves)}
    for index in sorted(sides, reverse=True):  # children before their parents
        left_child, right_child = children[index]
        left, right = sides[index]
        if left.is_empty:  # the branch would be dead code
            nodes[index] = nodes[right_child]
        elif right.is_empty:
            nodes[index] = nodes[left_child]
        else:
            goes_left, goes_right = _conditions(interface, tree.splits[index], left, right, sets)
            nodes[index] = branch(goes_left, goes_right, nodes[left_child], nodes[right_child])
    root = nodes[0]
    body = lines(root)
    if isinstance(root, Leaf):
        body.insert(0, noted("(void)at;", "every record takes the same path"))
    return body


def _sides(interface: Interface, tree: IntegerTree) -> dict[int, tuple[PositionReach, PositionReach]]:
    """For each split that some record reaches, the positions of its input that then go left and right."""
    children, sides = tree.children(), {}
    pending: list[tuple[int, dict[int, PositionReach]]] = [(0, {})]  # a split, and by input what can reach it
    while pending:
        index, narrowed = pending.pop()
        split = tree.splits[index]
        reach = narrowed.get(split.input) or PositionReach.whole(interface.fields[split.input].input)
        sides[index] = reach.divide(split)
        for child, side in zip(children[index], sides[index], strict=True):
            if child >= 0 and not side.is_empty:
                pending.append((child, narrowed | {split.input: side}))
    return sides


def _conditions(
    interface: Interface,
    split: IntegerSplit,
    left: PositionReach,
    right: PositionReach,
    sets: Mapping[LeftSet, int],
) -> tuple[Condition, Condition]:
    """For going left, and for going right."""
    input, nowhere = interface.fields[split.input].input, f"{interface.prefix.upper()}_NOWHERE"
    missing = Condition(f"at[{split.input}] == {nowhere}", f"{input.name} is missing")
    present = Condition(f"at[{split.input}] != {nowhere}", f"{input.name} is not missing")
    if not left.positions:
        return missing, present
    if not right.positions:
        return present, missing
    goes_left, goes_right = _tests(interface, split, sets)
    left_note, right_note = describe_sides(input, split)
    return Condition(goes_left, left_note), Condition(goes_right, right_note)


def _tests(interface: Interface, split: IntegerSplit, sets: Mapping[LeftSet, int]) -> tuple[str, str]:
    """C for going left, and for going right."""
    prefix, input, at = interface.prefix, interface.fields[split.input].input, f"at[{split.input}]"
    if split.threshold is None:
        left, right = PositionReach.whole(input).divide(split)
        if len(right.positions) == 1 and not right.missing:
            return f"{at} != {right.positions[0]}u", f"{at} == {right.positions[0]}u"
        if len(left.positions) == 1 and not left.missing:
            return f"{at} == {left.positions[0]}u", f"{at} != {left.positions[0]}u"
        in_set = f"{prefix}_in_set({sets[left_set(input, split)]}u, {at})"
        return f"{in_set} != 0u", f"{in_set} == 0u"
    is_narrow = input.span <= WIDEST_NARROW_SPAN
    if split.missing_left:
        at = f"(int){at}" if is_narrow else f"(int32_t){at}"
        return f"{at} <= {split.threshold}", f"{at} > {split.threshold}"
    if is_narrow and any(field.input.span > WIDEST_NARROW_SPAN for field in interface.fields):
        at = f"(unsigned){at}"  # another input makes all positions wide
    if split.threshold == 0:  # analysers take an unsigned `<= 0` for a mistake
        return f"{at} == 0u", f"{at} != 0u"
    return f"{at} <= {split.threshold}u", f"{at} > {split.threshold}u"
