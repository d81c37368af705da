"""What the analysis must know of each family of CPUs, beyond what its instructions do."""

from dataclasses import dataclass, field, replace

RETURN_ADDRESS = 0xFFFFFFF0  # given to predict, and in no program


@dataclass(frozen=True)
class Cpu:
    language: str  # SLEIGH's name for it
    stack_pointer: str
    arguments: tuple[str, str]  # the registers of a function's first two pointers
    free_ram: int  # where the analysis lays out the stack and the record, clear of anything constant
    presets: dict[str, int] = field(default_factory=dict)  # what compiled code expects of other registers
    flags: tuple[str, ...] = ()  # the one-bit registers that branches test
    code_unit: int = 1  # bytes per step of a pointer to code
    data_space: str = "ram"  # SLEIGH's name for the address space of RAM
    cycles: dict[str, int] | None = None  # by mnemonic, where it is not 1. None counts instructions.


def _by_mnemonic(mnemonics: dict[int, str]) -> dict[str, int]:
    return {name: cycles for cycles, names in mnemonics.items() for name in names.split()}


# From the data sheets' "Instruction Set Summary". A branch that is taken adds 1.
_ATMEGA328P_CYCLES = _by_mnemonic(
    {
        2: "adiw sbiw mul muls mulsu fmul fmuls fmulsu rjmp ijmp ld ldd lds st std sts push pop sbi cbi",
        3: "jmp rcall icall lpm",
        4: "call ret reti",
    }
)
# Its return addresses have three bytes, so each call and return takes a cycle more.
_ATMEGA2560_CYCLES = _ATMEGA328P_CYCLES | _by_mnemonic(
    {2: "eijmp", 3: "elpm", 4: "rcall icall eicall", 5: "call ret reti"}
)

_AVR5 = Cpu(
    "avr8:LE:16:default",
    "SP",
    ("R25R24", "R23R22"),
    0x4000,
    presets={"R1": 0},
    flags=("Cflg", "Zflg", "Nflg", "Vflg", "Sflg"),
    code_unit=2,
    data_space="mem",
    cycles=_ATMEGA328P_CYCLES,
)
_AVR6 = replace(
    _AVR5, language="avr8:LE:16:atmega256", presets={"R1": 0, "EIND": 0}, cycles=_ATMEGA2560_CYCLES
)

# By the ELF file's name for the machine, and an AVR's core.
CPUS = {
    ("EM_ARM", None): Cpu(
        "ARM:LE:32:Cortex", "sp", ("r0", "r1"), 0x60000000, {"lr": RETURN_ADDRESS}, ("NG", "ZR", "CY", "OV")
    ),
    ("EM_RISCV", None): Cpu("RISCV:LE:32:default", "sp", ("a0", "a1"), 0x60000000, {"ra": RETURN_ADDRESS}),
    ("EM_AVR", 5): _AVR5,
    ("EM_AVR", 6): _AVR6,
}
