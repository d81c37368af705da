"""What a command prints: one JSON object with --json, and otherwise text."""

import json
from collections.abc import Iterable, Mapping

from ..reports.blocks import Block, printable


def print_json(content: Mapping[str, object]) -> None:
    print(json.dumps(content), flush=True)


def print_report(as_json: bool, content: Mapping[str, object], blocks: Iterable[Block]) -> None:
    if as_json:
        print_json(content)
    else:
        from ..reports.terminal import show

        show(blocks)


def print_text(as_json: bool, content: Mapping[str, object], text: str) -> None:
    """Plain text needs no rich, which is slow to import."""
    if as_json:
        print_json(content)
    else:
        print(printable(text), flush=True)
