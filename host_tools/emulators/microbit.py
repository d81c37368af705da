"""A micro:bit in Unicorn, with its UART on standard input and output.

    python -m firmfit.host_tools.emulators.microbit FIRMWARE.elf [count]

With `count`, TIMER0 counts instructions, but for those of the link's framing. Otherwise it follows the host's clock.
Unicorn is under the GPL, so it is imported in this process only.
"""

import os
import queue
import struct
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import UC_ARCH_ARM, UC_HOOK_BLOCK, UC_MODE_THUMB, UC_PROT_EXEC, UC_PROT_READ, Uc, UcError
from unicorn.arm_const import UC_ARM_REG_PC, UC_ARM_REG_SP, UC_CPU_ARM_CORTEX_M0

_FLASH, _FLASH_BYTES = 0, 256 * 1024
_RAM, _RAM_BYTES = 0x20000000, 16 * 1024
_PERIPHERALS, _PERIPHERAL_BYTES = 0x40000000, 0x10001000
_SYSTEM_CONTROL, _SYSTEM_CONTROL_BYTES = 0xE000E000, 0x1000

# Registers of the nRF51, as offsets from _PERIPHERALS.
_HFCLKSTARTED = 0x100
_RXDRDY = 0x2108
_TXDRDY = 0x211C
_RXD = 0x2518
_TXD = 0x251C
_CC0 = 0x8540  # what TIMER0 captured
_AIRCR = 0xD0C  # from _SYSTEM_CONTROL; a write asks for a reset

_FIRST_WIDE = 0xE8  # from this top byte on, a halfword begins an instruction of 32 bits
# The link spends most of its time in these functions, none of which runs during a measurement.
_UNCOUNTED = "crc32", "on_frame", "firmfit_link_poll", "firmfit_board_read", "firmfit_board_write", "main"
_TIMER_MEGAHERTZ = 16
_CHUNK_BYTES = 4096
_IDLE_SECONDS = 0.01
_RESET_SECONDS = 0.02


def _count_instructions(thumb_code: bytes) -> int:
    count = at = 0
    while at < len(thumb_code):
        is_wide = thumb_code[at + 1] >= _FIRST_WIDE
        count, at = count + 1, at + (4 if is_wide else 2)
    return count


class Peripherals:
    """The registers that the firmware waits on. All others read as zero."""

    def __init__(self, counting: bool) -> None:
        self.counting = counting
        self.instructions = 0
        self._blocks: dict[tuple[int, int], int] = {}  # the instructions in each, by its address and size
        self.arrivals: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.received: deque[int] = deque()
        self.sent = bytearray()

    def listen(self) -> None:
        while data := os.read(0, _CHUNK_BYTES):
            self.arrivals.put(data)
        os._exit(0)

    def enter_block(self, cpu: Uc, address: int, size: int, _: object) -> None:
        """A block runs to its end, since a Cortex-M0 has no conditional instructions but branches."""
        if (address, size) not in self._blocks:
            self._blocks[address, size] = _count_instructions(bytes(cpu.mem_read(address, size)))
        self.instructions += self._blocks[address, size]

    def flush(self) -> None:
        sys.stdout.buffer.write(self.sent)
        sys.stdout.buffer.flush()
        self.sent.clear()

    def read(self, _: Uc, offset: int, *__: object) -> int:
        if offset == _RXDRDY:
            if not self.received:
                self.flush()
                with suppress(queue.Empty):
                    self.received += self.arrivals.get(timeout=_IDLE_SECONDS)
            return bool(self.received)
        if offset == _RXD:
            return self.received.popleft() if self.received else 0
        if offset == _CC0:
            ticks = self.instructions if self.counting else time.monotonic_ns() * _TIMER_MEGAHERTZ // 1000
            return ticks % 2**32
        return offset in (_TXDRDY, _HFCLKSTARTED)

    def write(self, _: Uc, offset: int, size: int, value: int, __: object) -> None:
        if offset == _TXD:
            self.sent.append(value & 0xFF)


def _stop_on_reset_request(cpu: Uc, offset: int, *_: object) -> None:
    if offset == _AIRCR:
        cpu.emu_stop()


def _counted_spans(program: ELFFile) -> list[tuple[int, int]]:
    """The first and last address of each span that is left between the `_UNCOUNTED` functions."""
    table = program.get_section_by_name(".symtab")
    symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
    # The lowest bit of a function's address only says that it is in Thumb code.
    gaps = sorted((each["st_value"] & ~1, each["st_size"]) for each in symbols if each.name in _UNCOUNTED)
    starts = [_FLASH, *(start + size for start, size in gaps)]
    stops = [*(start for start, _ in gaps), _RAM + _RAM_BYTES]
    return [(start, stop - 1) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _boot(elf: Path, peripherals: Peripherals) -> None:
    """Run until the firmware faults or asks for a reset."""
    # UC_MODE_MCLASS would override the CPU model with a Cortex-M33.
    cpu = Uc(UC_ARCH_ARM, UC_MODE_THUMB)
    cpu.ctl_set_cpu_model(UC_CPU_ARM_CORTEX_M0)
    cpu.mem_map(_FLASH, _FLASH_BYTES, UC_PROT_READ | UC_PROT_EXEC)
    cpu.mem_map(_RAM, _RAM_BYTES)
    cpu.mmio_map(_PERIPHERALS, _PERIPHERAL_BYTES, peripherals.read, None, peripherals.write, None)
    cpu.mmio_map(_SYSTEM_CONTROL, _SYSTEM_CONTROL_BYTES, lambda *_: 0, None, _stop_on_reset_request, None)
    with elf.open("rb") as stream:
        program = ELFFile(stream)
        for segment in program.iter_segments("PT_LOAD"):
            cpu.mem_write(segment["p_paddr"], segment.data())
        if peripherals.counting:
            for first, last in _counted_spans(program):
                cpu.hook_add(UC_HOOK_BLOCK, peripherals.enter_block, begin=first, end=last)
    vector_table = struct.Struct("<II")
    stack, reset = vector_table.unpack(cpu.mem_read(_FLASH, vector_table.size))
    cpu.reg_write(UC_ARM_REG_SP, stack)
    try:
        cpu.emu_start(reset, until=2**32 - 1)
    except UcError as fault:
        print(f"Fault at 0x{cpu.reg_read(UC_ARM_REG_PC):x}: {fault}", file=sys.stderr)


def main(elf: str, *options: str) -> None:
    peripherals = Peripherals("count" in options)
    threading.Thread(target=peripherals.listen, daemon=True).start()
    while True:
        _boot(Path(elf), peripherals)
        peripherals.flush()
        peripherals.received.clear()
        time.sleep(_RESET_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
