"""The flash and RAM that one function takes, with all that it pulls in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from ...codegen.c.identifiers import model_prefix
from ...trainer.errors import InputError
from ...trainer.model.model import Model
from .building import Recipe, model_header


@dataclass(frozen=True)
class Footprint:
    flash: int
    ram: int


def elf_footprint(elf: Path) -> Footprint:
    with elf.open("rb") as stream:
        sections = [s.header for s in ELFFile(stream).iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
    return Footprint(
        flash=sum(section.sh_size for section in sections if section.sh_type != "SHT_NOBITS"),
        ram=sum(section.sh_size for section in sections if section.sh_flags & SH_FLAGS.SHF_WRITE),
    )


def link_alone(
    recipe: Recipe, headers: Mapping[str, bytes], function: str, arguments: Sequence[str] = ()
) -> Path:
    """A program that starts at `function` and has no start-up code, so all that is left belongs to it."""
    if not recipe.board.is_microcontroller:
        raise InputError(f'Sizes are measured for a microcontroller, not for "{recipe.board.name}".')
    source = "".join(f'#include "{name}"\n' for name in headers)
    source += f'extern __typeof__({function}) firmfit_reset __attribute__((alias("{function}")));\n'
    flags = [] if recipe.board.memory_map else ["-nostartfiles", "-Wl,-e,firmfit_reset"]
    return recipe.link({**headers, "alone.c": source.encode()}, [*flags, *arguments])


def predict_footprint(
    model: Model, recipe: Recipe, header_file: Mapping[str, bytes] | None = None
) -> Footprint:
    """`header_file` is what `model_header` gave, if that is at hand."""
    header_file = header_file or model_header(model, recipe.optimize)
    return elf_footprint(link_alone(recipe, header_file, f"{model_prefix(model.name)}_predict"))
