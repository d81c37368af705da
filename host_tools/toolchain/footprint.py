"""The flash and RAM that a function takes, with all that it pulls in."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...codegen.c.identifiers import model_prefix
from ...trainer.errors import InputError
from ...trainer.model.model import Model
from .building import Recipe, model_header
from .sizes import Footprint, elf_footprint


def _alias(name: str, function: str) -> str:
    """A name by which the linker can keep a static function."""
    return f'extern __typeof__({function}) {name} __attribute__((alias("{function}")));\n'


def link_alone(
    recipe: Recipe, headers: Mapping[str, bytes], function: str, arguments: Sequence[str] = ()
) -> Path:
    """A program that starts at `function` and has no start-up code, so all that is left belongs to it."""
    if not recipe.board.is_microcontroller:
        raise InputError(f'Sizes are measured for a microcontroller, not for "{recipe.board.name}".')
    source = "".join(f'#include "{name}"\n' for name in headers)
    source += _alias("firmfit_reset", function)
    flags = [] if recipe.board.memory_map else ["-nostartfiles", "-Wl,-e,firmfit_reset"]
    return recipe.link({**headers, "alone.c": source.encode()}, [*flags, *arguments])


def predict_footprint(
    model: Model, recipe: Recipe, header_file: Mapping[str, bytes] | None = None
) -> Footprint:
    """Of predict with any alarm and its state, or for a signal model of init, push and one state.

    `header_file` is what `model_header` gave, if that is at hand.
    """
    header_file, prefix = header_file or model_header(model, recipe.optimize), model_prefix(model.name)
    if model.front_end:
        entry, others, state = "push", ["init"], "state_t"
    elif model.alarm:
        entry, others, state = "predict", ["alarm_init", "alarm_follow"], "alarm_t"
    else:
        return elf_footprint(link_alone(recipe, header_file, f"{prefix}_predict"))
    rest = "".join(_alias(f"firmfit_model_{name}", f"{prefix}_{name}") for name in others)
    rest += f"{prefix}_{state} firmfit_model_state;\n"
    headers = {**header_file, "firmfit-state.h": rest.encode()}
    kept = [f"-Wl,-u,firmfit_model_{name}" for name in [*others, "state"]]
    return elf_footprint(link_alone(recipe, headers, f"{prefix}_{entry}", kept))
