"""Firmware as the files that a programmer takes."""

import tempfile
from pathlib import Path

from ...trainer.support.files import PathLike, write_file
from .building import Firmware
from .programs import run


def save_images(firmware: Firmware, folder: PathLike, stem: str) -> list[Path]:
    """Write the program, and for a microcontroller its HEX and BIN images."""
    elf, recipe = firmware.elf, firmware.recipe
    if recipe.board.is_microcontroller:
        hex_format = "hex" if recipe.compiler.is_zig else "ihex"
        images = {
            ".elf": elf.read_bytes(),
            ".hex": _converted(firmware, "hex", hex_format),
            ".bin": _converted(firmware, "bin", "binary"),
        }
    else:
        images = {elf.suffix: elf.read_bytes()}
    paths = [write_file(Path(folder, stem + suffix), content) for suffix, content in images.items()]
    paths[0].chmod(elf.stat().st_mode)  # the program stays executable
    return paths


def _converted(firmware: Firmware, kind: str, objcopy_format: str) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, kind)
        command = [*firmware.recipe.compiler.objcopy, "-O", objcopy_format, str(firmware.elf), str(image)]
        run(command, f"Making the {kind} file")
        return image.read_bytes()
