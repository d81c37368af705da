"""The CPUs of the boards, and how each is compiled for."""

from dataclasses import dataclass

_AVR_CORE_BITS = 0x7F  # of an ELF file's flags


@dataclass(frozen=True)
class Cpu:
    name: str
    gcc: str
    gcc_flags: tuple[str, ...]
    zig_flags: tuple[str, ...] | None  # None where Zig cannot link
    machine: str | None = None  # the ELF format's name for it
    avr_core: int | None = None  # GCC's number, such as 5 for avr5


def avr_core_of(machine: str, flags: int) -> int | None:
    """From an ELF file's header. None for any other machine."""
    return flags & _AVR_CORE_BITS if machine == "EM_AVR" else None


CORTEX_M0 = Cpu(
    "Cortex-M0",
    "arm-none-eabi-gcc",
    ("-mcpu=cortex-m0", "-mthumb"),
    ("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m0"),
    "EM_ARM",
)
CORTEX_M4 = Cpu(
    "Cortex-M4",
    "arm-none-eabi-gcc",
    ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    ("-target", "thumb-freestanding-eabihf", "-mcpu=cortex_m4+vfp4d16sp"),
    "EM_ARM",
)
RV32IMAC = Cpu(
    "RV32IMAC",
    "riscv64-unknown-elf-gcc",
    ("-march=rv32imac", "-mabi=ilp32", "-misa-spec=2.2"),
    ("-target", "riscv32-freestanding-none", "-mcpu=sifive_e31"),
    "EM_RISCV",
)
ATMEGA328P = Cpu("8-bit AVR", "avr-gcc", ("-mmcu=atmega328p",), None, "EM_AVR", avr_core=5)
ATMEGA2560 = Cpu("8-bit AVR", "avr-gcc", ("-mmcu=atmega2560",), None, "EM_AVR", avr_core=6)
THIS_COMPUTER = Cpu("this computer", "gcc", (), ())
