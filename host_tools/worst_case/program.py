"""A linked program: its symbols, its constant memory, and its instructions as P-code.

P-code is the language of Ghidra's SLEIGH, in which each instruction of a CPU is a few plain operations.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypcode
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ...trainer.errors import CheckError
from ..toolchain.cpus import avr_core_of
from .cpus import CPUS
from .intervals import MAX_BITS, Interval
from .values import Known, Varying, simplest

JUMPS = {"BRANCH", "CBRANCH", "BRANCHIND", "CALL", "CALLIND", "RETURN"}
_LONGEST_INSTRUCTION = 4
# SLEIGH's address spaces, laid end to end. An AVR has flash ("code", "codebyte") apart from its RAM ("mem").
_SPACES = {
    "ram": 0,
    "codebyte": 0,
    "code": 1 << 40,
    "mem": 2 << 40,
    "register": 3 << 40,
    "csreg": 4 << 40,
    "unique": 5 << 40,
}
_AVR_REGISTERS = 32  # the first bytes of its RAM
_CANCELLING = {"eor", "sub", "sbc", "sbcs"}
_SAME_AS = {"BOOL_AND": "INT_AND", "BOOL_OR": "INT_OR", "BOOL_XOR": "INT_XOR"}


class NoBoundError(CheckError):
    """The code does something that the analysis cannot follow."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The time of predict has no bound: {reason}.")
        self.reason = reason


class Place(NamedTuple):
    kind: str  # "constant", "temporary", "register" or "memory"
    address: int  # of a constant, its value
    size: int


class Operation(NamedTuple):
    name: str
    output: Place | None
    inputs: tuple[Place, ...]
    target: int = 0  # of a jump; of a load or a store, the start of its address space


@dataclass(frozen=True)
class Instruction:
    address: int
    end: int
    operations: list[Operation]
    cost: int
    cost_if_taken: int  # what a conditional branch adds

    @cached_property
    def branches(self) -> bool:
        return any(op.name in JUMPS or op.name.startswith("INNER_") for op in self.operations)


def _with_true_overflow(addition: list[Operation]) -> list[Operation]:
    """SLEIGH works out the overflow of AVR's adiw from its result. It follows from the operands, as the carry does."""
    operands = next(operation.inputs for operation in addition if operation.name == "INT_CARRY")
    return [each._replace(inputs=operands) if each.name == "INT_SCARRY" else each for each in addition]


class Program:
    def __init__(self, elf: Path) -> None:
        with elf.open("rb") as stream:
            file = ELFFile(stream)
            kind = file["e_machine"], avr_core_of(file["e_machine"], file["e_flags"])
            if kind not in CPUS:
                raise NoBoundError("it is not for a Cortex-M, an RV32 or the AVR of an Uno or a Mega")
            self.cpu = CPUS[kind]
            self._sections = {
                section["sh_addr"]: section.data()
                for section in file.iter_sections()
                if section["sh_flags"] & (SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_WRITE) == SH_FLAGS.SHF_ALLOC
            }
            table = file.get_section_by_name(".symtab")
            symbols = list(table.iter_symbols()) if isinstance(table, SymbolTableSection) else []
        # The lowest bit of an ARM function's address only says that it is in Thumb code.
        self._named = [(s.name, s["st_value"] & ~1) for s in symbols if s.name and s.name[0] not in "$."]
        self._entries = {address for _, address in self._named}
        self._data_in_code = {s["st_value"] for s in symbols if s.name.startswith("$d")}
        self._sleigh = pypcode.Context(self.cpu.language)
        self._instructions: dict[int, Instruction | None] = {}
        self._places: dict[tuple[str, int, int], Place] = {}
        self.ram = _SPACES[self.cpu.data_space]  # where the addresses that stores take begin
        self.flags = {self.register(name) for name in self.cpu.flags}
        self.size = sum(map(len, self._sections.values()))

    def addresses_of(self, function: str) -> list[int]:
        """Each file that defines a static function has a copy of its own."""
        return [address for name, address in self._named if name == function]

    def register(self, name: str) -> Place:
        return self._place(self._sleigh.registers[name])

    def starts_function(self, address: int) -> bool:
        """Compilers also call other addresses: for a long jump on a Cortex-M0, to grow the stack on an AVR."""
        return address in self._entries

    def constant_bytes(self, address: int, size: int) -> bytes:
        """Up to `size` bytes of flash, and none if the address is elsewhere."""
        for start, data in self._sections.items():
            if start <= address < start + len(data):
                return data[address - start : address - start + size]
        return b""

    def look_up(self, address: Varying, space: int, size: int) -> Known:
        """What a load gives, in each cell whose address is known and in flash."""
        if 8 * size > MAX_BITS:
            return None
        first, last = address.interval
        low, high = np.zeros_like(first), np.full_like(first, 256**size - 1)
        for start, data in self._sections.items():
            offsets = first + space - start
            found = (first == last) & (offsets >= 0) & (offsets + size <= len(data))
            image = np.frombuffer(data, np.uint8)
            low[found] = high[found] = image[offsets[found, None] + np.arange(size)] @ 256 ** np.arange(size)
        return simplest(address.input, Interval(low, high), size)

    def instruction(self, address: int) -> Instruction | None:
        """None where there is none. Ask in the order of execution: ARM's IT changes those that follow it."""
        if address not in self._instructions:
            self._instructions[address] = self._decode(address)
        return self._instructions[address]

    def _decode(self, address: int) -> Instruction | None:
        code = self.constant_bytes(address, _LONGEST_INSTRUCTION)
        if not code or address in self._data_in_code:
            return None
        try:
            marker, *ops = self._sleigh.translate(code, address, max_instructions=1).ops
        except (pypcode.BadDataError, pypcode.UnimplError):
            return None
        end, operations = address + marker.inputs[0].size, [self._operation(op) for op in ops]
        operations = [*self._clearing(address, operations), *operations]
        if self.cpu.cycles is None:
            return Instruction(address, end, operations, cost=1, cost_if_taken=0)
        return self._with_avr_cycles(address, end, operations, self.cpu.cycles)

    def _clearing(self, address: int, operations: list[Operation]) -> list[Operation]:
        """`eor r, r` and `sbc r, r` give the same whatever r held. Intervals see that only if it held 0."""
        names = {operation.name for operation in operations}
        if names.isdisjoint({"INT_SUB", "INT_XOR"}) or "CBRANCH" in names:
            return []
        text = self._disassemble(address)
        operands = set(text.body.split(","))
        if text.mnem not in _CANCELLING or len(operands) > 1:
            return []
        register = self.register(operands.pop())
        return [Operation("COPY", register, (Place("constant", 0, register.size),))]

    def _with_avr_cycles(
        self, address: int, end: int, operations: list[Operation], cycles: dict[str, int]
    ) -> Instruction:
        """SLEIGH has a skip set a flag that the next instruction tests. Here the skip is itself the branch."""
        skip, cost_if_taken = self.register("SKIP"), 1
        operations = [operation for operation in operations if skip not in operation.inputs]
        if any(operation.output == skip for operation in operations):
            skipped = self._disassemble(end).length
            operations.append(Operation("CBRANCH", None, (skip,), end + skipped))
            cost_if_taken = skipped // self.cpu.code_unit
        mnemonic = self._disassemble(address).mnem
        if mnemonic == "adiw":
            operations = _with_true_overflow(operations)
        return Instruction(address, end, operations, cycles.get(mnemonic, 1), cost_if_taken)

    def _disassemble(self, address: int) -> pypcode.Instruction:
        code = self.constant_bytes(address, _LONGEST_INSTRUCTION)
        return self._sleigh.disassemble(code, address, max_instructions=1).instructions[0]

    def _operation(self, op: pypcode.PcodeOp) -> Operation:
        name: str = op.opcode.name  # type: ignore[attr-defined]  # an enum, though its stub does not say so
        inputs, target = op.inputs, 0
        if name in ("LOAD", "STORE"):
            target = _SPACES[inputs.pop(0).getSpaceFromConst().name]
        elif name == "CALLOTHER":
            name = inputs.pop(0).getUserDefinedOpName()
        elif name in ("BRANCH", "CBRANCH", "CALL"):
            destination = inputs.pop(0)
            target = destination.offset
            if destination.space.name == "const":  # so many operations on, within the instruction
                name, target = f"INNER_{name}", int(np.uint64(target).astype(np.int32))
        elif name == "PIECE":
            inputs.reverse()
        output = None if op.output is None else self._place(op.output)
        return Operation(_SAME_AS.get(name, name), output, tuple(map(self._place, inputs)), target)

    def _place(self, node: pypcode.Varnode) -> Place:
        key = node.space.name, node.offset, node.size
        if key not in self._places:
            self._places[key] = self._new_place(*key)
        return self._places[key]

    def _new_place(self, space: str, offset: int, size: int) -> Place:
        if space == "const":
            return Place("constant", offset % 256**size, size)
        address = _SPACES[space] + offset
        if space == "unique":
            return Place("temporary", address, size)
        if space == "register" or (space == "mem" and offset < _AVR_REGISTERS):
            return Place("register", address, size)
        if literal := self.constant_bytes(address, size):
            return Place("constant", int.from_bytes(literal, "little"), size)
        return Place("memory", address, size)
