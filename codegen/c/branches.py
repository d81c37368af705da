"""Decision trees as lines of C that leave by `return`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Branch:
    condition: str
    opposite: str
    then: Node
    otherwise: Node
    size: int  # branches in this subtree


Node = Branch | list[str]  # a list holds statements, of which the last returns


def branch(condition: str, opposite: str, then: Node, otherwise: Node) -> Branch:
    return Branch(condition, opposite, then, otherwise, 1 + _size(then) + _size(otherwise))


def _size(node: Node) -> int:
    return node.size if isinstance(node, Branch) else 0


def lines(node: Node) -> list[str]:
    """Only the smaller side of a branch is nested, which keeps the deepest tree within compilers' limits."""
    text = []
    while isinstance(node, Branch):
        if _size(node.then) <= _size(node.otherwise):
            condition, inner, node = node.condition, lines(node.then), node.otherwise
        else:
            condition, inner, node = node.opposite, lines(node.otherwise), node.then
        if len(inner) == 1:
            text.append(f"if ({condition}) {{ {inner[0]} }}")
        else:
            text += [f"if ({condition}) {{", *(f"    {line}" for line in inner), "}"]
    return text + node
