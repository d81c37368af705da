"""The boards of a generated PlatformIO project. Each has its lines of platformio.ini in its own folder."""

import re
from configparser import ConfigParser
from dataclasses import dataclass

from ...firmware import FOLDER, boards_with
from ...trainer.errors import InputError

_SETTINGS_FILE = "platformio.ini"
_DEFAULT = "microbit"


@dataclass(frozen=True)
class Environment:
    """A section of platformio.ini."""

    name: str
    lines: str

    def setting(self, key: str) -> str:
        """Empty if it has none."""
        parser = ConfigParser()
        parser.read_string(f"[env]\n{self.lines}")
        return parser.get("env", key, fallback="")


def known_environments() -> list[Environment]:
    return [
        Environment(name, (FOLDER / "boards" / name / _SETTINGS_FILE).read_text("utf-8").strip())
        for name in boards_with(_SETTINGS_FILE)
    ]


def find_environment(board: str | None) -> Environment:
    """That of one of firmfit's boards, or of any other as PLATFORM:BOARD."""
    name = board or _DEFAULT
    if other := re.fullmatch(r"([\w-]+):([\w.-]+)", name, re.ASCII):
        return Environment(re.sub(r"\W", "_", other[2]), f"platform = {other[1]}\nboard = {other[2]}")
    known = {each.name: each for each in known_environments()}
    if name.lower() in known:
        return known[name.lower()]
    message = (
        f'firmfit knows no PlatformIO board "{name}" with the Arduino framework. Choose '
        f"{', '.join(known)}, or any other as PLATFORM:BOARD, such as ststm32:nucleo_f401re."
    )
    if name.lower() in boards_with("memory.ld"):
        message += f" For {name}, upload the output of build."
    raise InputError(message)


def environments_beside(default: Environment) -> list[Environment]:
    """All of a project's. The default replaces a known one of the same name."""
    return [default, *(each for each in known_environments() if each.name != default.name)]
