"""The boards of a generated PlatformIO project."""

import re

from ...trainer.errors import InputError

# Per environment of platformio.ini: PlatformIO's platform and board.
_ENVIRONMENTS = {
    "microbit": ("nordicnrf51", "bbcmicrobit"),
    "nrf52840dk": ("nordicnrf52", "nrf52840_dk"),
    "stm32f4": ("ststm32", "disco_f407vg"),
    "uno": ("atmelavr", "uno"),
    "esp32": ("espressif32", "esp32dev"),
    "pico": ("raspberrypi", "pico"),
}
_DEFAULT = "microbit"


def environments(board: str | None) -> tuple[str, dict[str, tuple[str, str]]]:
    """The name of the default environment, and all of them. `board` may add one, as PLATFORM:BOARD."""
    name = board or _DEFAULT
    if other := re.fullmatch(r"([\w-]+):([\w.-]+)", name, re.ASCII):
        name = re.sub(r"\W", "_", other[2])
        return name, _ENVIRONMENTS | {name: (other[1], other[2])}
    if name not in _ENVIRONMENTS:
        raise InputError(
            f'firmfit knows no PlatformIO board "{name}" with the Arduino framework. Choose '
            f"{', '.join(_ENVIRONMENTS)}, or any other as PLATFORM:BOARD, such as ststm32:nucleo_f401re. "
            "For hifive1, upload the output of build."
        )
    return name, _ENVIRONMENTS
