"""Opening serial ports, and saying why one would not open."""

import errno
import threading

import serial
from serial.tools.list_ports import comports

from ...trainer.errors import InputError, ToolError

DEFAULT_BAUD = 115_200
READ_SECONDS = 0.01  # fixed, because changing a timeout reconfigures the port
_WRITE_SECONDS = 5
_SOCKET_CLOSE_SECONDS = 0.02


class LinkError(ToolError):
    """The port would not open, or the device does not answer."""


def describe_ports() -> list[str]:
    return sorted(f"{port.device} ({port.description})" for port in comports())


def _existing() -> str:
    ports = describe_ports()
    return (
        f"The serial ports here are: {', '.join(ports)}." if ports else "This computer shows no serial port."
    )


def resolve_port(port: str) -> str:
    if not port.strip():
        raise InputError(f"--port is empty. Is it a variable that is not set? {_existing()}")
    if port != "auto":
        return port
    usb = [found.device for found in comports() if found.vid is not None]
    if len(usb) != 1:
        raise LinkError(
            f"--port auto needs exactly one USB serial device, and found {len(usb)}. {_existing()}"
        )
    return usb[0]


def is_hardware(port: str) -> bool:
    """Whether this is a USB serial device, and so no emulator behind a socket or a pty."""
    return any(found.device == port and found.vid is not None for found in comports(include_links=True))


def open_port(url: str, baud: int) -> serial.Serial:
    try:
        port = serial.serial_for_url(url, baud, timeout=READ_SECONDS, exclusive=True, do_not_open=True)
        if not url.lower().startswith("rfc2217"):  # pyserial's RFC 2217 client refuses a write timeout
            port.write_timeout = _WRITE_SECONDS
        port.open()
    except ValueError as error:
        raise InputError(f"Cannot use the port {url}: {error}.") from error
    except OSError as error:
        raise LinkError(f"Cannot open {url}: {_why_not_opened(error)} {_existing()}") from error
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
