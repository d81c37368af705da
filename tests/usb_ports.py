"""Made-up USB serial ports, as pyserial lists them."""

from serial.tools.list_ports_common import ListPortInfo

from firmfit.host_tools.link import ports

# Vendor and product.
ARDUINO, CH340, DAPLINK = (0x2341, 0x0042), (0x1A86, 0x7523), (0x0D28, 0x0204)
J_LINK, ST_LINK = (0x1366, 0x1051), (0x0483, 0x374B)


def usb(device, kind, serial=None, location=None):
    port = ListPortInfo(str(device))
    (port.vid, port.pid), port.serial_number, port.location = kind, serial, location
    return port


def plug_in(monkeypatch, *listed, boot_loader=False):
    """This computer now shows these ports alone."""
    monkeypatch.setattr(ports, "comports", lambda: list(listed))
    if not boot_loader:
        monkeypatch.setattr(ports, "BOOT_LOADER_SECONDS", 0)
