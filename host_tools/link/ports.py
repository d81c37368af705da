"""Finding and opening serial ports, and saying why one would not open."""

import errno
import os
import re
import threading
import time

import serial
from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo

from ...trainer.errors import InputError, ToolError

DEFAULT_BAUD = 115_200
READ_SECONDS = 0.01  # fixed, because changing a timeout reconfigures the port
_WRITE_SECONDS = 5
_SOCKET_CLOSE_SECONDS = 0.02
# Opening an Arduino's port resets it. Its boot loader then listens for up to a second, and the Mega's
# stays for as long as bytes keep coming.
BOOT_LOADER_SECONDS = 2.0
_WRAPPERS = "hwgrep://", "spy://", "alt://"  # pyserial's URLs that stand for a port of this computer


class LinkError(ToolError):
    """The port would not open, or the device does not answer."""


def describe_ports() -> list[str]:
    return sorted(f"{port.device} ({port.description})" for port in comports())


def existing_ports() -> str:
    ports = describe_ports()
    return (
        f"The serial ports here are: {', '.join(ports)}." if ports else "This computer shows no serial port."
    )


def _is_same_device(one: ListPortInfo, other: ListPortInfo) -> bool:
    """Cheap adapters have no serial number, or all the same one, so the socket must be the same too."""
    if one.vid != other.vid or one.pid != other.pid:
        return False
    identity = one.serial_number, _socket_of(one)
    return any(identity) and identity == (other.serial_number, _socket_of(other))


def _socket_of(port: ListPortInfo) -> str:
    """A location is the path through the hubs, and after a colon the device's interface."""
    return (port.location or "").partition(":")[0]


def usb_devices() -> list[list[ListPortInfo]]:
    """The serial ports of each USB device. A debug probe may have several."""
    devices: list[list[ListPortInfo]] = []
    for port in sorted(comports(), key=lambda port: port.device):
        if port.vid is None:
            continue
        same = next((ports for ports in devices if _is_same_device(ports[0], port)), None)
        if same:
            same.append(port)
        else:
            devices.append([port])
    return devices


def ports_meant(port: str) -> list[str]:
    """The port itself, or for "auto" those of the only USB serial device."""
    if not port.strip():
        raise InputError(f"--port is empty. Is it a variable that is not set? {existing_ports()}")
    if port != "auto":
        return [port]
    devices = usb_devices()
    if len(devices) != 1:
        raise LinkError(
            f"--port auto needs exactly one USB serial device, and found {len(devices)}. {existing_ports()}"
        )
    return [each.device for each in devices[0]]


def _listed_name(port: str) -> str:
    """One name for a port's many: links such as /dev/serial/by-id, macOS's two, and Windows's long form."""
    if port.lower().startswith(_WRAPPERS):
        port = str(serial.serial_for_url(port, do_not_open=True).port)
    if windows := re.fullmatch(r"(?:\\\\\.\\)?(COM\d+)", port, re.IGNORECASE):
        return windows[1].upper()
    return os.path.realpath(port).replace("/dev/tty.", "/dev/cu.")


def listed_port(port: str) -> ListPortInfo | None:
    """What the system knows of a port, by any of its names."""
    name = _listed_name(port)
    return next((found for found in comports() if _listed_name(found.device) == name), None)


def is_hardware(port: str) -> bool:
    """Whether this is a USB serial device, and so no emulator behind a socket or a pty."""
    found = listed_port(port)
    return found is not None and found.vid is not None


def open_port(url: str, baud: int) -> serial.Serial:
    """It returns once a board that the opening has reset can be spoken to."""
    is_remote = url.lower().startswith("rfc2217")
    try:
        port = serial.serial_for_url(url, baud, timeout=READ_SECONDS, exclusive=True, do_not_open=True)
        if not is_remote:  # pyserial's RFC 2217 client refuses a write timeout
            port.write_timeout = _WRITE_SECONDS
        port.open()
    except ValueError as error:
        raise InputError(f"Cannot use the port {url}: {error}.") from error
    except OSError as error:
        raise LinkError(f"Cannot open {url}: {_why_not_opened(error)} {existing_ports()}") from error
    # An RFC 2217 server passes the reset on to its own port.
    if is_remote or is_hardware(str(port.port)):
        time.sleep(BOOT_LOADER_SECONDS)
    return port


def _why_not_opened(error: OSError) -> str:
    # On Windows, pyserial gives the cause as text alone, and a busy port denies access.
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return "it is busy. Close the serial monitor or other program that holds it."
    if error.errno in (errno.EACCES, errno.EPERM):
        return "access is forbidden. On Linux, join the group that owns it, often dialout."
    if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
        return "there is no such port. Check the cable and the name."
    if isinstance(error.__context__, ConnectionRefusedError):
        return "nothing listens there. Is the emulator running?"
    return str(error).rstrip(".") + "."


def close_port(port: serial.Serial) -> None:
    """pyserial sleeps for 0.3 s after it has closed a socket. Nothing here needs to wait for that."""
    closing = threading.Thread(target=port.close, daemon=True)
    closing.start()
    closing.join(_SOCKET_CLOSE_SECONDS if str(port.port).startswith("socket://") else None)
