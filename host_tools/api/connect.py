"""A device for the user's own tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...trainer.model.model import Model, as_model
from ...trainer.support.files import PathLike
from ..checks.connecting import DeviceOptions, Setup, open_device
from ..link.device import Device


@contextmanager
def connect(model: Model | PathLike, **device_options: Any) -> Iterator[Device]:
    """A device that holds `model`. The keywords are `DeviceOptions`; the default is an emulated micro:bit."""
    with open_device(as_model(model), DeviceOptions(**device_options), Setup()) as device:
        yield device
