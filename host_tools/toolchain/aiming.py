"""Making sure that an upload reaches the board that was named, and no other.

A boot loader is reached through its serial port. PlatformIO's other uploaders ignore the port, and take
whichever debug probe they find. Those are given the probe's serial number, or must have no other to find.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from serial.tools.list_ports_common import ListPortInfo

from ...codegen.packages.platformio import Environment, known_environments
from ...trainer.errors import InputError
from ..link.ports import existing_ports, listed_port, ports_meant, usb_devices

# How the names begin of PlatformIO's upload protocols that go to the port they are given.
_BY_PORT = (
    "arduino", "avr109", "blackmagic", "esptool", "jtag2updi", "mbed", "nrfutil", "sam-ba", "serial", "stk500",
    "urclock", "wiring",
)  # fmt: skip
# USB's numbers for vendors and products.
_SEGGER, _ARM, _RASPBERRY_PI, _ST = 0x1366, 0x0D28, 0x2E8A, 0x0483
_ST_LINKS = range(0x3744, 0x3760)
_BOARD_ID_DIGITS = 4  # with which DAPLink's serial numbers begin


@dataclass(frozen=True)
class _Probe:
    name: str
    shows_as: Callable[[ListPortInfo], bool]  # whether a serial port belongs to one
    flags: tuple[str, ...] = ()  # for its uploader
    flags_to_choose: Callable[[str], tuple[str, ...]] | None = None  # by serial number


_J_LINK = _Probe(
    "J-Link",
    lambda port: port.vid == _SEGGER,
    ("-ExitOnError", "1"),  # or J-Link Commander exits with 0 after a failed upload
    lambda serial: ("-USB", serial.lstrip("0")),
)
_PROBES = {
    "jlink": _J_LINK,
    "jlink-jtag": _J_LINK,
    "stlink": _Probe(
        "ST-LINK",
        lambda port: port.vid == _ST and port.pid in _ST_LINKS,
        flags_to_choose=lambda serial: ("-c", f"adapter serial {serial}"),  # of OpenOCD
    ),
    # The micro:bit v1's platform may bring an OpenOCD that has no "adapter serial".
    "cmsis-dap": _Probe("CMSIS-DAP probe", lambda port: port.vid == _ARM or "CMSIS-DAP" in port.description),
    "picotool": _Probe("Pico", lambda port: port.vid == _RASPBERRY_PI),
}
_ANY_OTHER = _Probe("USB device", lambda _: True)


@dataclass(frozen=True)
class Aim:
    upload_port: str | None  # None where PlatformIO looks for one, or needs none
    ports_to_ask: Sequence[str]  # those of the board, if they are known
    flags: tuple[str, ...] = ()  # for the uploader
    notice: str = ""  # to be said before the upload


def aim(environment: Environment, protocol: str, port: str | None) -> Aim:
    """Refuses if the upload could reach another board."""
    ports = [] if port is None else ports_meant(port)
    if protocol.startswith(_BY_PORT):
        ports = ports or [each.device for each in _only("USB serial device", usb_devices())]
        return Aim(ports[0] if len(ports) == 1 else None, ports)
    probe = _PROBES.get(protocol, _ANY_OTHER)
    attached = [device for device in usb_devices() if probe.shows_as(device[0])]
    cause = f'PlatformIO uploads to {environment.name} with "{protocol}", which cannot be chosen by port.'
    if ports:
        return _aim_at_named(environment, probe, attached, ports, cause)
    own, notice = _only(probe.name, attached), f"{cause} {_takes_any(probe)}"
    if not own or environment.setting("custom_adapter_pins"):
        return Aim(None, [], probe.flags, notice)
    _check_revision(environment, own[0])
    return Aim(own[0].device, [each.device for each in own], probe.flags, notice)


def _aim_at_named(
    environment: Environment, probe: _Probe, attached: list[list[ListPortInfo]], ports: list[str], cause: str
) -> Aim:
    port, found = ports[0], listed_port(ports[0])
    if not (found or Path(port).exists() or "://" in port):
        raise InputError(f"Nothing was uploaded: there is no port {port}. {cause} {existing_ports()}")
    if found and found.vid is not None and probe.shows_as(found):
        _check_revision(environment, found)
        serial = found.serial_number or ""
        # A device chooses its own serial number, which must not become part of a command.
        if probe.flags_to_choose and serial.isascii() and serial.isalnum():
            notice = f"{cause} It is given the serial number of the {probe.name} on {port}, {serial}."
            return Aim(port, ports, probe.flags + probe.flags_to_choose(serial), notice)
    if others := [device for device in attached if found not in device]:
        raise InputError(
            f"Nothing was uploaded. {cause} It could overwrite the board on {_names(others)}, and not the one "
            f"on {port}. Unplug that {probe.name}. If it is this board's own, leave out --port, and then run "
            f"verify --port {port}."
        )
    return Aim(port, ports, probe.flags, f"{cause} {_takes_any(probe)}")


def _takes_any(probe: _Probe) -> str:
    return f"It takes the {probe.name} that it finds, and firmfit sees only those that have a serial port."


def _names(devices: list[list[ListPortInfo]]) -> str:
    return " and ".join(device[0].device for device in devices)


def _only(kind: str, devices: list[list[ListPortInfo]]) -> list[ListPortInfo]:
    """The ports of the one device, if there is one."""
    if len(devices) > 1:
        raise InputError(
            f"Nothing was uploaded: there is more than one {kind}, on {_names(devices)}, and PlatformIO "
            "could overwrite any of them. Name the board's port with --port, or unplug the others."
        )
    return devices[0] if devices else []


def _check_revision(environment: Environment, port: ListPortInfo) -> None:
    """The revisions of the micro:bit look alike, to people and to the uploader."""
    if port.vid != _ARM or not environment.setting("custom_board_ids"):
        return
    board_id = (port.serial_number or "")[:_BOARD_ID_DIGITS]
    for other in known_environments():
        if other.name != environment.name and board_id in other.setting("custom_board_ids").split():
            raise InputError(
                f"Nothing was uploaded: the board on {port.device} is a {other.name}, not a "
                f"{environment.name}. Use --board {other.name}."
            )
