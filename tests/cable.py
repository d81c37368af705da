"""The real firmware, built for this computer, behind a line that misbehaves on request."""

import os
import random
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress

from firmfit.host_tools.link.frames import REPLY, Operation, frame, parse_reply, request

DELIMITERS = 2  # a frame lies between two zero bytes, and holds none


def _unchanged(_, data):
    return data


class Cable:
    """`down` and `up` may change each chunk on its way to the device and to the host."""

    def __init__(self, firmware, transport="tcp", down=_unchanged, up=_unchanged):
        self.firmware, self.down, self.up = firmware, down, up
        self.bytes = self.requests = self.longest_frame = 0
        self._closed, self._device, self._host = False, None, None
        self.reset()
        if transport == "tcp":
            self._server = socket.create_server(("127.0.0.1", 0))
            self.url = f"socket://127.0.0.1:{self._server.getsockname()[1]}"
        else:
            import tty

            self._server, (self._host, self._terminal) = None, os.openpty()
            tty.setraw(self._terminal)
            self.url = os.ttyname(self._terminal)
        self._thread = threading.Thread(target=self._pump, daemon=True)
        self._thread.start()

    def reset(self):
        self._stop_device()
        self._device = subprocess.Popen(
            [self.firmware], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def unplug(self, seconds):
        """The port vanishes, and returns."""
        address = self._server.getsockname()
        self._server.close()
        os.close(self._host)
        self._host = None
        time.sleep(seconds)
        self._server = socket.create_server(address)

    def close_pty(self):
        """The port vanishes for good. The descriptor stays in use, since leaving the cable closes it."""
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, self._host)
        os.close(nothing)
        self._closed = True

    def _stop_device(self):
        if self._device:
            with self._device:
                self._device.kill()

    def _pump(self):
        while not self._closed:
            host = self._server if self._host is None else self._host
            for source in select.select([host, self._device.stdout], [], [], 0.05)[0][:1]:
                if source is self._server:
                    connection = self._server.accept()[0]
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._host = connection.detach()
                elif source is self._device.stdout:
                    self._to_host(os.read(source.fileno(), 4096))
                else:
                    self._to_device()

    def _measure(self, data):
        self.bytes += len(data)
        self.longest_frame = max(self.longest_frame, DELIMITERS + max(map(len, data.split(b"\0"))))

    def _to_host(self, data):
        self._measure(data)
        data = self.up(self, data)
        if self._host is not None:
            with suppress(OSError):
                os.write(self._host, data)

    def _to_device(self):
        data = b""
        with suppress(OSError):
            data = os.read(self._host, 4096)
        if not data:
            os.close(self._host)
            self._host = None
            return
        self._measure(data)
        self.requests += data.count(0) // DELIMITERS
        data = self.down(self, data)
        self._device.stdin.write(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closed = True
        self._thread.join()
        self._stop_device()
        if self._server:
            self._server.close()
        else:
            os.close(self._terminal)
        if self._host is not None:
            os.close(self._host)


def operation_of(data):
    """That of a frame, whose delimiter and COBS code come first. A reply's has the bit REPLY."""
    return data[2]


def once(number, action):
    """A `down` that leaves all requests alone but that one. Two may come in a chunk, so the count can pass it."""
    is_done = False

    def down(cable, data):
        nonlocal is_done
        if is_done or cable.requests < number:
            return data
        is_done = True
        return action(cable, data)

    return down


def reset(cable, data):
    cable.reset()
    return data


def hidden_reset(cable, data):
    """A hello after the reset leaves only a refusal to show it."""
    return request(Operation.HELLO, 0) + reset(cable, data)


def refusing(operation):
    """An `up` for a link from a release that did not know the operation."""

    def up(_, data):
        if operation_of(data) != REPLY | operation:
            return data
        return frame(bytes([REPLY | Operation.REFUSED, parse_reply(data.strip(b"\0")).sequence]))

    return up


class Gremlin:
    """Seeded faults of every kind, in both directions."""

    def __init__(self, seed):
        self.random, self.faults = random.Random(seed), 0

    def __call__(self, cable, data):
        while data and self.random.random() < 0.25:
            self.faults += 1
            data = self._with_a_fault(cable, data, self.random.randrange(len(data)))
        return data

    def _with_a_fault(self, cable, data, at):
        weights = {"flip": 5, "drop": 5, "stutter": 5, "insert": 5, "repeat": 5, "delay": 1, "reset": 1}
        match self.random.choices(list(weights), weights.values())[0]:
            case "flip":
                return data[:at] + bytes([data[at] ^ 1 << self.random.randrange(8)]) + data[at + 1 :]
            case "drop":
                return data[:at] + data[at + self.random.randint(1, 9) :]
            case "stutter":
                return data[: at + 1] + data[at:]
            case "insert":
                return data[:at] + self.random.randbytes(self.random.randint(1, 4)) + data[at:]
            case "repeat":
                return data + data
            case "delay":
                time.sleep(0.03)
            case "reset":
                cable.reset()
        return data
