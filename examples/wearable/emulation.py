"""Building the wearable around a recording, and booting it in an emulated micro:bit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from firmfit.host_tools.emulators.launches import choose_emulator
from firmfit.host_tools.emulators.running import Emulator, boot
from firmfit.host_tools.toolchain.boards import BOARDS
from firmfit.host_tools.toolchain.building import model_header, recipe_for
from firmfit.trainer import Model
from firmfit.trainer.errors import ToolError

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Scene:
    """What the sensor feels, and what goes wrong. Times count samples. After the last, the sensor is off."""

    samples: NDArray[np.int16]  # a row of x, y and z each
    busy: range = range(0)  # the CPU cannot drain the FIFO
    unpowered: range = range(0)  # the sensor is off
    stuck: range = range(0)  # it repeats one sample

    def header(self) -> str:
        samples = self.samples.copy()
        samples[self.stuck] = samples[self.stuck.start]
        constants = {
            "SAMPLES": len(samples),
            "BUSY_FROM": self.busy.start,
            "BUSY_UNTIL": self.busy.stop,
            "UNPOWERED_FROM": self.unpowered.start,
            "UNPOWERED_UNTIL": self.unpowered.stop,
        }
        lines = [f"#define SCENE_{name} {value}u" for name, value in constants.items()]
        lines.append("static const int16_t scene_samples[SCENE_SAMPLES][3] = {")
        lines += [f"    {{{x}, {y}, {z}}}," for x, y, z in samples.tolist()]
        return "\n".join([*lines, "};", ""])


def default_emulator() -> str:
    """QEMU if it is installed, since the CPU really sleeps there."""
    try:
        choose_emulator(BOARDS["microbit"], "qemu")
    except ToolError:
        return "unicorn"
    return "qemu"


@contextmanager
def wearable(model: Model, scene: Scene, emulator: str) -> Iterator[Emulator]:
    sources = [*HERE.glob("app/*.[ch]"), *HERE.glob("emulated/*.[ch]")]
    files = {path.name: path.read_bytes() for path in sorted(sources)}
    files |= model_header(model, "speed") | {"scene.h": scene.header().encode()}
    flags = ["-Wall", "-Wextra"]
    if emulator == "unicorn":
        flags.append("-DNO_WFI")
    recipe = recipe_for(model, "microbit", None, "speed")
    with boot(recipe.firmware(files, flags), recipe.board, emulator) as running:
        yield running
