"""What is particular to a USB port: a boot loader that its opening starts, its many names, and its siblings."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from usb_ports import ARDUINO, CH340, J_LINK, plug_in, usb

from cable import Cable
from firmfit.firmware import FOLDER
from firmfit.host_tools import build, connect
from firmfit.host_tools.emulators.launches import link_with_simavr
from firmfit.host_tools.link import ports
from firmfit.host_tools.toolchain.boards import BOARDS
from random_models import any_bits, assert_same_answers
from support import firmfit, need_board

BOOT_LOADERS = Path("/usr/share/arduino/hardware/arduino/avr/bootloaders")
LOADER_OF = {"uno": "optiboot/optiboot_atmega328.hex", "mega": "stk500v2/stk500boot_v2_mega2560.hex"}


@contextmanager
def arduino(model, board):
    """The port of a board in simavr that starts in Arduino's own boot loader, and the emulator's process."""
    need_board(board)
    if not BOOT_LOADERS.is_dir():
        pytest.skip("arduino-core-avr is not installed")
    sources = {
        "simavr_uart.h": (FOLDER / "emulators/simavr_uart.c").read_bytes(),
        "main.c": Path(__file__).with_name("behind_boot_loader.c").read_bytes(),
    }
    (chip,) = BOARDS[board].emulators["simavr"].machine
    command = [link_with_simavr(sources), chip, build(model, board).elf, BOOT_LOADERS / LOADER_OF[board]]
    master, terminal = os.openpty()
    port = os.ttyname(terminal)
    os.close(terminal)
    with subprocess.Popen(
        command, stdin=master, stdout=master, stderr=subprocess.PIPE, text=True
    ) as emulator:
        try:
            assert "ready\n" in iter(emulator.stderr.readline, "")
            yield port, emulator
        finally:
            emulator.kill()
            os.close(master)


@pytest.mark.parametrize("board", LOADER_OF)
def test_the_boot_loader_is_left_to_finish(models, monkeypatch, board):
    model = models["rank"]
    records = any_bits(model, 20)
    with arduino(model, board) as (port, emulator):
        plug_in(monkeypatch, usb(port, ARDUINO), boot_loader=True)
        with connect(model, port=port, timeout=30) as device:
            assert_same_answers(device.predict(records), model.reference(records))
        emulator.kill()
        started = re.search(r"started after (\S+) s", emulator.stderr.read())
    # It waited for a programmer as on a real board, and left by itself.
    assert 0.5 < float(started[1]) < ports.BOOT_LOADER_SECONDS


def test_without_the_wait_hellos_keep_a_mega_in_its_boot_loader(models, monkeypatch):
    with arduino(models["rank"], "mega") as (port, emulator):
        plug_in(monkeypatch, usb(port, ARDUINO))
        with pytest.raises(ports.LinkError, match="Nothing has arrived"):
            connect(models["rank"], port=port, timeout=2.5).__enter__()
        emulator.kill()
        assert "started" not in emulator.stderr.read()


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
    with arduino(models["additive"], "mega") as (port, _):
        link = folder / "serial/by-id/usb-Arduino_0043-if00"
        link.parent.mkdir(parents=True)
        link.symlink_to(os.path.relpath(port, link.parent))
        plug_in(monkeypatch, usb(port, ARDUINO), boot_loader=True)
        assert firmfit("profile heart.json --json --port", link).json["cycles_max"] > 100


def test_auto_takes_the_port_that_answers_of_a_device_with_two(folder, models, monkeypatch):
    firmware = build(models["additive"], "native").elf
    with Cable(firmware, "pty", up=lambda *_: b"") as silent, Cable(firmware, "pty") as wired:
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
