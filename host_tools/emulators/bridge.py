"""A process that puts an emulator's UART on a loopback port, and ends the emulator with its parent.

    python -m firmfit.host_tools.emulators.bridge PORT once|restart COMMAND...

The UART is the command's standard input and output, or a connection that it makes to {uart}.
With `restart`, a command that ends is started again, as a microcontroller resets after a fault.
The bridge prints the port once all is ready, and ends when its own standard input closes.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

_LOOPBACK = "127.0.0.1"
_RESET_SECONDS = 0.02
_CHUNK_BYTES = 4096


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
        while data := read(_CHUNK_BYTES):
            if host:
                with suppress(OSError):
                    host.sendall(data)

    _start(forward_output)
    print(front.getsockname()[1], flush=True)
    while True:
        with (host := _accept(front)), suppress(OSError):
            while data := host.recv(_CHUNK_BYTES):
                write(data)


def main(port: str, lives: str, *command: str) -> int:
    try:
        front = socket.create_server((_LOOPBACK, int(port)))
    except OSError as error:
        print(f"Cannot listen on port {port}: {error.strerror}.", file=sys.stderr)
        return 1
    back = socket.create_server((_LOOPBACK, 0))
    connects = any("{uart}" in word for word in command)
    # These pipes outlive the command, so the line stays up through a restart.
    command_input, to_command = os.pipe()
    from_command, command_output = os.pipe()
    starting, has_spoken = threading.Lock(), threading.Event()

    def launch() -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [word.replace("{uart}", str(back.getsockname()[1])) for word in command],
            stdin=command_input,
            stdout=sys.stderr if connects else command_output,
        )

    def read(size: int) -> bytes:
        data = os.read(from_command, size)
        has_spoken.set()
        return data

    def serve() -> None:
        if connects:
            uart = _accept(back)
            _serve(front, uart.recv, uart.sendall)
        else:
            _serve(front, read, partial(os.write, to_command))

    def end_with_parent() -> None:
        os.read(0, 1)  # not sys.stdin, whose lock would block Python's shutdown
        with starting:
            parent_ended.set()
            emulator.kill()

    emulator, parent_ended = launch(), threading.Event()
    _start(serve)
    _start(end_with_parent)
    while True:
        status = emulator.wait()
        time.sleep(_RESET_SECONDS)
        with starting:
            # A program that never said a word did not fail on a record, and its last words tell more.
            if lives != "restart" or parent_ended.is_set() or not has_spoken.is_set():
                return status
            emulator = launch()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
