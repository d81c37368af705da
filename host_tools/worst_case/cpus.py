"""What the analysis must know of each family of CPUs, beyond what its instructions do."""

from dataclasses import dataclass, field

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


# From the ATmega328P data sheet's "Instruction Set Summary". A branch that is taken adds 1.
_AVR_MNEMONICS = {
    2: "adiw sbiw mul muls mulsu fmul fmuls fmulsu rjmp ijmp ld ldd lds st std sts push pop sbi cbi",
    3: "jmp rcall icall lpm",
    4: "call ret reti",
}
_AVR_CYCLES = {name: cycles for cycles, names in _AVR_MNEMONICS.items() for name in names.split()}

CPUS = {  # by the ELF file's name for the machine
    "EM_ARM": Cpu(
        "ARM:LE:32:Cortex", "sp", ("r0", "r1"), 0x60000000, {"lr": RETURN_ADDRESS}, ("NG", "ZR", "CY", "OV")
    ),
    "EM_RISCV": Cpu("RISCV:LE:32:default", "sp", ("a0", "a1"), 0x60000000, {"ra": RETURN_ADDRESS}),
    "EM_AVR": Cpu(
        "avr8:LE:16:default",
        "SP",
        ("R25R24", "R23R22"),
        0x4000,
        presets={"R1": 0},
        flags=("Cflg", "Zflg", "Nflg", "Vflg", "Sflg"),
        code_unit=2,
        data_space="mem",
        cycles=_AVR_CYCLES,
    ),
}
