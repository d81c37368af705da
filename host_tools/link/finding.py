"""Opening the link on whichever of a device's ports leads to the firmware."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from .exchange import Link, PortLostError
from .frames import HELLO_LAYOUT, Operation
from .ports import LinkError

_HELLOS_PER_PORT = 5


def open_link(ports: Sequence[str], baud: int, on_noise: Callable[[bytes], None] | None = None) -> Link:
    """On the port that answers a hello. If none does, on the first, where a session can say what is wrong."""
    if len(ports) > 1:
        for port in ports:
            with suppress(LinkError, PortLostError), ExitStack() as unless_it_answers:
                link = Link(port, baud, on_noise)
                unless_it_answers.callback(link.close)
                if _answers(link):
                    unless_it_answers.pop_all()
                    return link
    return Link(ports[0], baud, on_noise)


def _answers(link: Link) -> bool:
    return any(link.exchange(Operation.HELLO, 0, b"", HELLO_LAYOUT.size) for _ in range(_HELLOS_PER_PORT))
