"""What a value outside its field's range means, and the C that acts on it."""

from collections.abc import Collection
from enum import IntEnum

from ...c.branches import Leaf, Node, guard, lines
from ...interface import Field


class Rule(IntEnum):
    """The rules of categories come last, so that one compare finds both."""

    CLAMPED = 0
    DISCARDED = 1
    NUMBERED = 2
    LISTED = 3


MEANINGS = {
    Rule.CLAMPED: "a number: outside its range, it counts as the nearer end",
    Rule.DISCARDED: "a number: outside its range, it counts as missing",
    Rule.NUMBERED: "categories whose codes run from low to high",
    Rule.LISTED: "categories whose codes leave gaps, and so are listed",
}


def rule_of(field: Field) -> Rule:
    if field.input.categories:
        return Rule.LISTED if field.sparse else Rule.NUMBERED
    return Rule.CLAMPED if field.input.out_of_range == "clamp" else Rule.DISCARDED


def placing(prefix: str, rules: Collection[Rule]) -> list[str]:
    """The end of NAME_check, for a `value` that is neither missing nor listed. Only these `rules` get code."""
    upper, at_t = prefix.upper(), f"{prefix}_at_t"
    span = f"({at_t})high - ({at_t})low"
    inside = Leaf([f"*at = ({at_t})value - ({at_t})low;", "return 0u;"])
    unknown = Leaf([f"*at = ({span}) + 1u;", f"return {upper}_FLAG_UNKNOWN | {upper}_BEYOND;"])
    discarded = Leaf([f"return {upper}_FLAG_OUT_OF_RANGE | {upper}_ABSENT;"])
    above = Leaf([f"*at = {span};", f"return {upper}_FLAG_OUT_OF_RANGE | {upper}_BEYOND;"])
    below = Leaf(["*at = 0u;", f"return {upper}_FLAG_OUT_OF_RANGE;"])

    cases: list[tuple[str, Leaf]] = []
    in_range = "(value <= high) && (value >= low)"
    if Rule.LISTED not in rules:
        cases.append((in_range, inside))
    elif len(rules) > 1:
        cases.append((f"(rule != {upper}_LISTED) && {in_range}", inside))
    if Rule.NUMBERED in rules or Rule.LISTED in rules:
        cases.append((f"rule >= {upper}_NUMBERED", unknown))
    if Rule.DISCARDED in rules:
        cases.append((f"rule == {upper}_DISCARDED", discarded))
    if Rule.CLAMPED in rules:
        cases += [("value > high", above), ("value < low", below)]

    # The last case is all that is left, so it needs no test.
    node: Node = cases.pop()[1]
    for condition, leaf in reversed(cases):
        node = guard(condition, leaf, node)
    return lines(node)
