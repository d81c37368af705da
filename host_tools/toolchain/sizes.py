"""Sizes out of an ELF file."""

from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection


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


def symbol_size(elf: Path, name: str) -> int:
    """0 if there is none of that name."""
    with elf.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        symbols = table.get_symbol_by_name(name) if isinstance(table, SymbolTableSection) else None
    return int(symbols[0]["st_size"]) if symbols else 0
