"""Plain C, shipped as package data: the serial link, start-up code, a folder per board, and what families share."""

from pathlib import Path

FOLDER = Path(__file__).parent


def boards_with(file: str) -> list[str]:
    """The boards whose folders hold a file of that name."""
    return sorted(path.parent.name for path in FOLDER.glob(f"boards/*/{file}"))
