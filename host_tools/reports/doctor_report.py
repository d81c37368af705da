"""The report of doctor."""

from ..checks.doctor import Findings, Tool
from .blocks import Block, Grid, Heading, Paragraph


def _present(tools: list[Tool]) -> str:
    if not tools:
        return "none needed"
    return ", ".join(tool.name for tool in tools if tool.found) or "none found"


def doctor_blocks(found: Findings) -> list[Block]:
    rows = [
        (
            each.board,
            each.cpu,
            "yes" if each.usable else "no",
            _present(each.compilers),
            _present(each.emulators),
        )
        for each in found.boards
    ]
    blocks: list[Block] = [Grid(["board", "CPU", "usable", "compilers", "emulators"], rows, text_columns=5)]
    if found.platformio.found:
        blocks.append(Paragraph("\nPlatformIO is installed, for firmfit flash."))
    blocks += [Heading("Serial ports"), Paragraph("\n".join(found.ports) or "none")]
    if found.missing:
        remedies = [(tool.name, tool.remedy) for tool in found.missing]
        blocks += [Heading("Missing, and how to install it"), Grid(["", ""], remedies, text_columns=2)]
    return blocks
