"""What the boards' start-up code writes to registers that emulators forgive, against the vendors' figures."""

import struct

import pytest
from elftools.elf.elffile import ELFFile
from unicorn import UC_ARCH_ARM, UC_MODE_MCLASS, UC_MODE_THUMB, Uc
from unicorn.arm_const import UC_ARM_REG_SP

from firmfit.host_tools import build
from support import need

NRF52840, NRF52833 = 0x08, 0x0D  # as nrfx's errata tell the parts apart
APPROTECT_DISABLE, ICACHECNF = 0x40000558, 0x4001E540
HFCLKSTARTED, STARTRX, PSELTXD, PSELRXD = 0x40000100, 0x40002000, 0x4000250C, 0x40002514
P0_OUTSET, P0_PIN_CNF, P1_PIN_CNF = 0x50000508, 0x50000700, 0x50000A00
FICR_PART_AND_REVISION, UICR_APPROTECT = 0x10000130, 0x10001208
DEBUG_PORT_OPEN = 0x5A


def _program(models, board):
    """Its entry point and its code."""
    need("riscv64-unknown-elf-gcc" if "hifive" in board else "arm-none-eabi-gcc")
    with build(models["rank"], board).elf.open("rb") as stream:
        program = ELFFile(stream)
        return program["e_entry"], next(program.iter_segments("PT_LOAD")).data()


def _writes_of_an_nrf52(models, board, part, revision):
    """By address, from reset until the UART receives."""
    entry, code = _program(models, board)
    cpu, written = Uc(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS), {}

    def read(_, offset, size, base):
        return int(base + offset == HFCLKSTARTED)

    def write(_, offset, size, value, base):
        written[base + offset] = value
        if base + offset == STARTRX:
            cpu.emu_stop()

    for memory in 0, 0x10000000, 0x20000000:
        cpu.mem_map(memory, 0x40000)
    for base in 0x40000000, 0x50000000, 0xE0000000:
        cpu.mmio_map(base, 0x20000, read, base, write, base)
    cpu.mem_write(0, code)
    cpu.mem_write(FICR_PART_AND_REVISION, struct.pack("<II", part, revision))
    cpu.mem_write(UICR_APPROTECT, struct.pack("<I", DEBUG_PORT_OPEN))
    cpu.reg_write(UC_ARM_REG_SP, struct.unpack_from("<I", code)[0])
    cpu.emu_start(entry, until=2**32 - 1, count=10_000)
    assert STARTRX in written
    return written


@pytest.mark.parametrize(
    ("board", "part", "revision", "locks"),
    [
        ("nrf52840dk", NRF52840, 4, False),
        ("nrf52840dk", NRF52840, 5, True),
        ("nrf52840dk", NRF52840, 6, True),
        ("microbit-v2", NRF52833, 0, False),
        ("microbit-v2", NRF52833, 1, True),
    ],
)
def test_an_nrf52_keeps_its_debug_port_open_and_starts_its_cache(models, board, part, revision, locks):
    written = _writes_of_an_nrf52(models, board, part, revision)
    assert written.get(APPROTECT_DISABLE) == (DEBUG_PORT_OPEN if locks else None)
    assert written[ICACHECNF] == 1


@pytest.mark.parametrize(
    ("board", "rx_pin", "rx_setting"),
    [("nrf52840dk", 8, P0_PIN_CNF + 4 * 8), ("microbit-v2", 40, P1_PIN_CNF + 4 * 8)],
)
def test_an_nrf52s_uart_is_on_the_pins_that_lead_to_usb(models, board, rx_pin, rx_setting):
    written = _writes_of_an_nrf52(models, board, 0, 0)
    assert (written[PSELTXD], written[PSELRXD]) == (6, rx_pin)
    assert written[P0_OUTSET] == 1 << 6  # an idle line is high
    assert written[P0_PIN_CNF + 4 * 6] == 0b11  # an output, without its input buffer
    assert written[rx_setting] == 0b1100  # an input, pulled up


@pytest.mark.parametrize(("board", "is_refused"), [("microbit", True), ("microbit-v2", False)])
def test_a_microbit_v2_can_tell_an_image_for_the_v1(models, board, is_refused):
    """DAPLink refuses an image whose bytes 16 to 27, the vectors that a Cortex-M0 lacks, are all zero."""
    _, code = _program(models, board)
    assert (code[16:28] == bytes(12)) == is_refused


@pytest.mark.parametrize(("board", "address"), [("hifive1", 0x20400000), ("hifive1-revb", 0x20010000)])
def test_a_hifive1s_program_starts_where_its_boot_loader_jumps(models, board, address):
    assert _program(models, board)[0] == address
