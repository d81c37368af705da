"""Decision trees as lines of C that leave by `return`."""

from __future__ import annotations

from dataclasses import dataclass

from .comments import comment, noted


@dataclass(frozen=True)
class Condition:
    code: str
    note: str = ""  # the same in the user's terms


@dataclass(frozen=True)
class Leaf:
    statements: list[str]  # the last one returns
    note: str = ""
    size = 0


@dataclass(frozen=True)
class Branch:
    condition: Condition
    opposite: Condition
    then: Node
    otherwise: Node
    size: int  # branches in this subtree


Node = Branch | Leaf


def branch(condition: Condition, opposite: Condition, then: Node, otherwise: Node) -> Branch:
    return Branch(condition, opposite, then, otherwise, 1 + then.size + otherwise.size)


def guard(code: str, then: Leaf, otherwise: Node) -> Branch:
    """An early return."""
    return branch(Condition(code), Condition(f"!({code})"), then, otherwise)


def lines(node: Node) -> list[str]:
    """Only the smaller side of a branch is nested, which keeps the deepest tree within compilers' limits."""
    text = []
    while isinstance(node, Branch):
        if node.then.size <= node.otherwise.size:
            text += _nested(node.condition, node.then)
            node = node.otherwise
        else:
            text += _nested(node.opposite, node.otherwise)
            node = node.then
    return text + _leaf_lines(node)


def indented(text: list[str]) -> list[str]:
    return [f"    {line}" for line in text]


def _nested(condition: Condition, inner: Node) -> list[str]:
    if isinstance(inner, Leaf) and len(inner.statements) == 1:
        note = ": ".join(part for part in (condition.note, inner.note) if part)
        return [noted(f"if ({condition.code}) {{ {inner.statements[0]} }}", note)]
    return [noted(f"if ({condition.code}) {{", condition.note), *indented(lines(inner)), "}"]


def _leaf_lines(leaf: Leaf) -> list[str]:
    if len(leaf.statements) == 1:
        return [noted(leaf.statements[0], leaf.note)]
    return [comment(leaf.note), *leaf.statements] if leaf.note else leaf.statements
