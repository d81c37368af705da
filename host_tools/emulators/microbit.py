"""A micro:bit in Unicorn, with its UART on standard input and output.

    python -m firmfit.host_tools.emulators.microbit FIRMWARE.elf [count]

With `count`, TIMER0 counts instructions, which is slow. Otherwise it follows the host's clock.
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
from unicorn import UC_ARCH_ARM, UC_HOOK_CODE, UC_MODE_THUMB, UC_PROT_EXEC, UC_PROT_READ, Uc, UcError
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

_TIMER_MEGAHERTZ = 16
_CHUNK_BYTES = 4096
_IDLE_SECONDS = 0.01
_RESET_SECONDS = 0.02


class Peripherals:
    """The registers that the firmware waits on. All others read as zero."""

    def __init__(self, counting: bool) -> None:
        self.counting = counting
        self.instructions = 0
        self.arrivals: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.received: deque[int] = deque()
        self.sent = bytearray()

    def listen(self) -> None:
        while data := os.read(0, _CHUNK_BYTES):
            self.arrivals.put(data)
        os._exit(0)

    def step(self, *_: object) -> None:
        self.instructions += 1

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
        for segment in ELFFile(stream).iter_segments("PT_LOAD"):
            cpu.mem_write(segment["p_paddr"], segment.data())
    if peripherals.counting:
        cpu.hook_add(UC_HOOK_CODE, peripherals.step)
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
