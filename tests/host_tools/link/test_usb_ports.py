"""What is particular to a USB port: a boot loader that its opening starts, its many names, and its siblings."""

import os
import socket
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from serial.tools.list_ports_common import ListPortInfo

from cable import Cable
from firmfit.firmware import FOLDER
from firmfit.host_tools import build, connect
from firmfit.host_tools.emulators.launches import link_with_simavr
from firmfit.host_tools.link import ports
from firmfit.host_tools.toolchain.boards import BOARDS
from random_models import any_bits
from same_bits import assert_same_records
from stopped_clock import StoppedClock
from support import firmfit, need_board
from usb_ports import ARDUINO, CH340, DAPLINK, J_LINK, plug_in, usb

BOOT_LOADERS = Path("/usr/share/arduino/hardware/arduino/avr/bootloaders")
LOADER_OF = {"uno": "optiboot/optiboot_atmega328.hex", "mega": "stk500v2/stk500boot_v2_mega2560.hex"}
SECONDS = struct.Struct("d")  # as behind_boot_loader.c takes and gives them


class BoardClock(StoppedClock):
    """The emulated board runs for just as long as the host sleeps or waits."""

    def __init__(self, monkeypatch, emulator):
        super().__init__(monkeypatch)
        monkeypatch.setattr(ports, "time", self)
        self._emulator, self.firmware_started_at = emulator, None

    def monotonic(self):
        self.sleep(ports.READ_SECONDS)  # the host looks at the clock between any two reads
        return super().monotonic()

    def sleep(self, seconds):
        super().sleep(seconds)
        self._emulator.sendall(SECONDS.pack(seconds))
        (started_at,) = SECONDS.unpack(self._emulator.recv(SECONDS.size))
        self.firmware_started_at = started_at or None


@contextmanager
def arduino(model, board, monkeypatch):
    """The port of a board in simavr that starts in Arduino's own boot loader, and its clock."""
    need_board(board)
    if not BOOT_LOADERS.is_dir():
        pytest.skip("arduino-core-avr is not installed")
    sources = {
        "simavr_uart.h": (FOLDER / "emulators/simavr_uart.c").read_bytes(),
        "main.c": Path(__file__).with_name("behind_boot_loader.c").read_bytes(),
    }
    (chip,) = BOARDS[board].emulators["simavr"].machine
    command = [link_with_simavr(sources), chip, build(model, board).elf, BOOT_LOADERS / LOADER_OF[board]]
    (master, terminal), (ours, theirs) = os.openpty(), socket.socketpair()
    with theirs:
        emulator = subprocess.Popen(
            [*command, str(theirs.fileno())], stdin=master, stdout=master, pass_fds=[theirs.fileno()]
        )
    os.close(master)
    with emulator, ours, os.fdopen(terminal):  # the emulator ends when our socket closes
        yield os.ttyname(terminal), BoardClock(monkeypatch, ours)


@pytest.mark.parametrize("board", LOADER_OF)
def test_the_boot_loader_is_left_to_finish(models, monkeypatch, board):
    model = models["rank"]
    with arduino(model, board, monkeypatch) as (port, clock):
        plug_in(monkeypatch, usb(port, ARDUINO), boot_loader=True)
        with connect(model, port=port) as device:
            assert_same_records(device, any_bits(model, 20))
    # It waited for a programmer as on a real board, and left by itself.
    assert 0.5 < clock.firmware_started_at < ports.BOOT_LOADER_SECONDS


def test_without_the_wait_hellos_keep_a_mega_in_its_boot_loader(models, monkeypatch):
    with arduino(models["rank"], "mega", monkeypatch) as (port, clock):
        plug_in(monkeypatch, usb(port, ARDUINO))
        with pytest.raises(ports.LinkError, match="Nothing has arrived"):
            connect(models["rank"], port=port, timeout=2.5).__enter__()
    assert clock.firmware_started_at is None


@pytest.mark.parametrize(
    ("listed", "given"),
    [
        ("/dev/cu.usbmodem1101", "/dev/tty.usbmodem1101"),
        ("COM3", "com3"),
        ("COM12", r"\\.\COM12"),
        ("/dev/ttyACM7", "/dev/../dev/ttyACM7"),
        ("/dev/ttyACM7", "spy:///dev/ttyACM7"),
    ],
)
def test_a_usb_port_is_hardware_by_any_of_its_names(monkeypatch, listed, given):
    plug_in(monkeypatch, usb(listed, ARDUINO))
    assert ports.is_hardware(given)
    assert not ports.is_hardware(f"{given}0")


def test_a_link_such_as_serial_by_id_is_waited_for_and_gives_cycles(folder, models, monkeypatch):
    with arduino(models["additive"], "mega", monkeypatch) as (port, _):
        link = folder / "serial/by-id/usb-Arduino_0043-if00"
        link.parent.mkdir(parents=True)
        link.symlink_to(os.path.relpath(port, link.parent))
        plug_in(monkeypatch, usb(port, ARDUINO), boot_loader=True)
        assert firmfit("profile heart.json --json --port", link).json["cycles_max"] > 100


def test_auto_takes_the_single_usb_device(folder, models, monkeypatch):
    with Cable(build(models["additive"], "native").elf, "pty") as cable:
        plug_in(monkeypatch, usb(cable.url, DAPLINK), ListPortInfo("/dev/ttyS0"))
        assert firmfit("verify heart.json --port auto --baud 9600 --json").json["port"] == cable.url
        plug_in(monkeypatch, usb(cable.url, DAPLINK), usb("/uno", ARDUINO))
        assert "found 2" in firmfit("verify heart.json --port auto", status=3).stdout


def test_auto_takes_the_port_that_answers_of_a_device_with_two(folder, models, monkeypatch, clock):
    firmware = build(models["additive"], "native").elf
    with Cable(firmware, "pty", up=clock.lose) as silent, Cable(firmware, "pty") as wired:
        (folder / "a").symlink_to(silent.url)
        (folder / "b").symlink_to(wired.url)
        plug_in(monkeypatch, usb("a", J_LINK, "1050", "1-2:1.0"), usb("b", J_LINK, "1050", "1-2:1.2"))
        assert firmfit("verify heart.json --json --port auto").json["port"] == "b"


@pytest.mark.parametrize(
    "listed",
    [
        [usb("a", J_LINK, "1"), usb("b", J_LINK, "2")],
        [usb("a", CH340), usb("b", CH340)],
        [usb("a", CH340, "0001", "1-2"), usb("b", CH340, "0001", "1-3")],
    ],
)
def test_auto_does_not_take_two_devices_of_one_make_for_one(monkeypatch, listed):
    plug_in(monkeypatch, *listed)
    with pytest.raises(ports.LinkError, match="found 2"):
        ports.ports_meant("auto")
