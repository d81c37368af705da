"""What `generate` writes: a header, or a folder that build systems take as a library."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..trainer.calibration import CERTAIN, NO_PROBABILITY
from ..trainer.errors import CheckError, InputError
from ..trainer.files import PathLike, write_file
from ..trainer.inputs import Flag
from ..trainer.labels import Label
from ..trainer.model import Model, Optimize
from .header import header
from .interface import interface_of
from .literals import signed
from .rendering import render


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
            if not paths[name].is_file() or paths[name].read_bytes().replace(b"\r\n", b"\n") != content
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


def _is_ours(path: Path) -> bool:
    return bool(re.search(rb"[Gg]enerated by firmfit|firmfit's serial link", path.read_bytes()[:500]))


def render_for(model: Model, template: str, **context: object) -> bytes:
    interface = interface_of(model)
    names = {"p": interface.prefix, "P": interface.prefix.upper()}
    return render(template, model=model, interface=interface, **names, **context).encode()


def binding(model: Model) -> bytes:
    """firmfit_model.h, which tells the link's C the model's names, and what its constants should be."""
    interface, scorer = interface_of(model), model.integer.scorer
    own = {label.name: label.value for label in Label} | {f"FLAG_{flag.name}": flag.value for flag in Flag}
    own |= {"SCORE_BITS": scorer.bits, "CERTAIN": CERTAIN, "NO_PROBABILITY": NO_PROBABILITY}
    own |= {"BIAS": scorer.bias} if scorer.shape == "curves" else {}
    constants = {f"{interface.prefix.upper()}_{name}": signed(value) for name, value in own.items()}
    constants[f"{interface.prefix.upper()}_INTERFACE_ID"] = f"0x{interface.id:08X}u"
    for each in interface.fields:
        constants |= each.constants
    return render_for(model, "firmfit_model.h", constants=constants)


def generate(
    model: Model,
    folder: PathLike,
    *,
    package: Literal["library"] | None = None,
    optimize: Optimize | None = None,
    check: bool = False,
) -> list[Path]:
    """Write NAME.h into `folder`, or a library around it. With `check`, only fail if they are stale."""
    prefix, text = interface_of(model).prefix, header(model, optimize).encode()
    if package is None:
        return Package({f"{prefix}.h": text}).write(folder, check)
    if package != "library":
        raise InputError(f'There is no package "{package}".')
    manifests = [
        "CMakeLists.txt",
        "idf_component.yml",
        "library.json",
        "library.properties",
        "zephyr/module.yml",
    ]
    return Package(
        {f"src/{prefix}.h": text}
        | {name: render_for(model, f"library/{Path(name).name}") for name in manifests},
        {"examples/Predict/Predict.ino": render_for(model, "library/Predict.ino")},
    ).write(folder, check)
