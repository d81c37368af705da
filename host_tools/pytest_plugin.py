"""pytest fixtures for a connected device. Nothing but pytest is imported until a test asks for one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..trainer.model.model import Model
    from .link.device import Device

_DEVICE_OPTIONS = {
    "board": "the board to build for and emulate (default: microbit)",
    "emulator": "unicorn, qemu, renode or simavr",
    "port": "a serial port, a pyserial URL or auto, in place of an emulator",
    "baud": "the baud rate of that port",
    "elf": "firmware that you built, to boot in the emulator",
    "header": "the header to build with, in place of a fresh one",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("firmfit")
    group.addoption("--firmfit-model", help="the model file that the device should hold")
    for name, text in _DEVICE_OPTIONS.items():
        group.addoption(f"--firmfit-{name}", type=int if name == "baud" else str, help=text)
    group.addoption(
        "--firmfit-allow-resets", action="store_true", help="do not fail a test when the device resets"
    )


@pytest.fixture(scope="session")
def firmfit_model(pytestconfig: pytest.Config) -> Model:
    """The model of --firmfit-model. Override this fixture to load or train one yourself."""
    from ..trainer.model.model import Model

    if (path := pytestconfig.getoption("firmfit_model")) is None:
        pytest.fail("Pass --firmfit-model=FILE, or override the firmfit_model fixture.", pytrace=False)
    return Model.load(path)


@pytest.fixture(scope="session")
def _firmfit_connection(firmfit_model: Model, pytestconfig: pytest.Config) -> Iterator[Device]:
    from .api.connect import connect

    options = {name: pytestconfig.getoption(f"firmfit_{name}") for name in _DEVICE_OPTIONS}
    with connect(
        firmfit_model, **{name: value for name, value in options.items() if value is not None}
    ) as device:
        yield device


@pytest.fixture
def firmfit_device(_firmfit_connection: Device, pytestconfig: pytest.Config) -> Iterator[Device]:
    """A device that holds `firmfit_model`: an emulator, or the board at --firmfit-port."""
    counts = _firmfit_connection.counts
    resets = counts.resets
    yield _firmfit_connection
    if counts.resets > resets and not pytestconfig.getoption("firmfit_allow_resets"):
        pytest.fail("The device reset during this test.", pytrace=False)
