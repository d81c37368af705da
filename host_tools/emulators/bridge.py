"""A process that puts an emulator's UART on a loopback port, and ends the emulator with its parent.

    python -m firmfit.host_tools.emulators.bridge PORT COMMAND...

The UART is the command's standard input and output, or a connection that it makes to {uart}.
The bridge prints the port once all is ready, and ends when its own standard input closes.
"""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

_LOOPBACK = "127.0.0.1"


def _start(work: Callable[[], object]) -> None:
    def quietly() -> None:
        with suppress(OSError):
            work()

    threading.Thread(target=quietly, daemon=True).start()


def _accept(server: socket.socket) -> socket.socket:
    connection = server.accept()[0]
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _serve(front: socket.socket, read: Callable[[int], bytes], write: Callable[[bytes], object]) -> None:
    """One host at a time, like a cable. What the device sends while none is there is lost."""
    host: socket.socket | None = None

    def forward_output() -> None:
        while data := read(4096):
            if host:
                with suppress(OSError):
                    host.sendall(data)

    _start(forward_output)
    print(front.getsockname()[1], flush=True)
    while True:
        with (host := _accept(front)), suppress(OSError):
            while data := host.recv(4096):
                write(data)


def main(port: str, *command: str) -> int:
    try:
        front = socket.create_server((_LOOPBACK, int(port)))
    except OSError as error:
        print(f"Cannot listen on port {port}: {error.strerror}.", file=sys.stderr)
        return 1
    back = socket.create_server((_LOOPBACK, 0))
    connects = any("{uart}" in word for word in command)
    emulator = subprocess.Popen(
        [word.replace("{uart}", str(back.getsockname()[1])) for word in command],
        stdin=subprocess.PIPE,
        stdout=sys.stderr if connects else subprocess.PIPE,
        bufsize=0,
    )

    def serve() -> None:
        if connects:
            uart = _accept(back)
            _serve(front, uart.recv, uart.sendall)
        elif emulator.stdout and emulator.stdin:
            _serve(front, emulator.stdout.read, emulator.stdin.write)

    def end_with_parent() -> None:
        os.read(0, 1)  # not sys.stdin, whose lock would block Python's shutdown
        emulator.kill()

    _start(serve)
    _start(end_with_parent)
    return emulator.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
