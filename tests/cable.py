"""The real firmware, built for this computer, behind a line that misbehaves on request."""

import os
import random
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress


class Cable:
    """`down` and `up` may change each chunk on its way to the device and to the host."""

    def __init__(self, firmware, transport="tcp", down=None, up=None):
        self.firmware, self.down, self.up = (
            firmware,
            down or (lambda _, data: data),
            up or (lambda _, data: data),
        )
        self.bytes = self.requests = 0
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

    def _to_host(self, data):
        self.bytes += len(data)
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
        self.bytes, self.requests = self.bytes + len(data), self.requests + data.count(0) // 2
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


class Gremlin:
    """Seeded faults of every kind, in both directions."""

    def __init__(self, seed):
        self.random, self.faults = random.Random(seed), 0

    def __call__(self, cable, data):
        while data and self.random.random() < 0.25:
            self.faults += 1
            at, kind = (
                self.random.randrange(len(data)),
                self.random.choices(range(7), [5, 5, 5, 5, 5, 1, 1])[0],
            )
            if kind == 5:
                time.sleep(0.03)
            elif kind == 6:
                cable.reset()
            else:
                data = [
                    data[:at] + bytes([data[at] ^ 1 << self.random.randrange(8)]) + data[at + 1 :],
                    data[:at] + data[at + self.random.randint(1, 9) :],
                    data[: at + 1] + data[at:],
                    data[:at] + self.random.randbytes(self.random.randint(1, 4)) + data[at:],
                    data + data,
                ][kind]
        return data
