"""What `generate` writes: a header, a library around it, or the link with or without a PlatformIO project."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...firmware import FOLDER
from ...trainer.errors import CheckError, InputError
from ...trainer.model.model import Model, Optimize, as_model
from ...trainer.support.files import PathLike, write_file
from ..c.identifiers import model_prefix
from ..header import header
from ..rendering import render_for
from ..stages import head_of
from ..stages.alarm.stage import alarm_of
from .binding import binding
from .platformio import environments_beside, find_environment

_MANIFESTS = [
    "CMakeLists.txt",
    "idf_component.yml",
    "library.json",
    "library.properties",
    "zephyr/module.yml",
]


@dataclass(frozen=True)
class Package:
    """Files by relative path. Users edit the `editable` ones, so those are written only when absent."""

    generated: Mapping[str, bytes]
    editable: Mapping[str, bytes] = field(default_factory=dict)

    def write(self, folder: PathLike, check: bool = False) -> list[Path]:
        """Bring `folder` up to date, or with `check` fail if it is not. Returns the package's paths."""
        paths = {name: Path(folder, name) for name in (*self.generated, *self.editable)}
        stale = {
            name: content
            for name, content in self.generated.items()
            # Git may have changed the line ends on checkout.
            if not paths[name].is_file() or _with_lf(paths[name].read_bytes()) != _with_lf(content)
        }
        stale |= {name: content for name, content in self.editable.items() if not paths[name].exists()}
        if check and stale:
            raise CheckError(f"{folder} is stale: {', '.join(stale)}. Run generate again without --check.")
        for name in stale:
            if name in self.generated and paths[name].is_file() and not _is_ours(paths[name]):
                raise InputError(
                    f"{paths[name]} exists and is not firmfit's. Move it, or choose another folder."
                )
        for name, content in stale.items():
            write_file(paths[name], content)
        return list(paths.values())


def _with_lf(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n")


def _is_ours(path: Path) -> bool:
    return bool(re.search(rb"[Gg]enerated by firmfit|firmfit's serial link", path.read_bytes()[:500]))


def _copies(paths: Iterable[Path]) -> dict[str, bytes]:
    """firmfit's own files by name, the same whatever line ends Git gave them."""
    return {path.name: _with_lf(path.read_bytes()) for path in paths}


def link_sources(model: Model) -> dict[str, bytes]:
    """The files that put the link into any firmware, beside the model's header."""
    link = _copies(sorted((FOLDER / "link").glob("firmfit_link*.[ch]")))
    return link | {"firmfit_model.h": binding(model)}


def _in_src(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"src/{name}": content for name, content in files.items()}


def _library_package(model: Model, header_file: Mapping[str, bytes]) -> Package:
    manifests = {name: render_for(model, f"packages/library/{Path(name).name}") for name in _MANIFESTS}
    example = "Push" if model.front_end else "Predict"
    sketch = render_for(model, f"packages/library/{example}.ino", head=head_of(model), alarm=alarm_of(model))
    return Package(_in_src(header_file) | manifests, {f"examples/{example}/{example}.ino": sketch})


def platformio_package(model: Model, header_file: Mapping[str, bytes], board: str | None) -> Package:
    """The verification firmware on the Arduino framework, around the one file of `header_file`."""
    default = find_environment(board)
    port = _copies([FOLDER / "boards/arduino/firmfit_serial.cpp", FOLDER / "families/nrf52_debug_port.h"])
    settings = render_for(
        model, "packages/project/platformio.ini", default=default, environments=environments_beside(default)
    )
    return Package(
        _in_src({**header_file, **link_sources(model), **port}),
        {"platformio.ini": settings, "src/main.cpp": render_for(model, "packages/project/main.cpp")},
    )


def generate(
    model: Model | PathLike,
    folder: PathLike,
    *,
    package: Literal["library", "platformio", "link"] | None = None,
    board: str | None = None,
    optimize: Optimize | None = None,
    check: bool = False,
) -> list[Path]:
    """Write NAME.h into `folder`, or a package around it. With `check`, only fail if they are stale."""
    if package not in (None, "library", "platformio", "link"):
        raise InputError(f'There is no package "{package}". Choose library, platformio or link.')
    if board is not None and package != "platformio":
        raise InputError("The header is the same for every board. --board belongs to --package platformio.")
    model = as_model(model)
    header_file = {f"{model_prefix(model.name)}.h": header(model, optimize).encode()}
    if package == "library":
        files = _library_package(model, header_file)
    elif package == "platformio":
        files = platformio_package(model, header_file, board)
    elif package == "link":
        files = Package(header_file | link_sources(model))
    else:
        files = Package(header_file)
    return files.write(folder, check)
