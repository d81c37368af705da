"""Whether a board has room for a model, and for the programs that firmfit puts around it."""

import math
from collections.abc import Mapping
from dataclasses import replace

from ...codegen.c.identifiers import model_prefix
from ...trainer.model.model import Model, Optimize
from ...trainer.support.files import PathLike
from ...trainer.support.progress import Progress, silent
from .boards import Board, find_board
from .building import STACK_BYTES, Firmware, Recipe, TooLargeError, link_firmware, model_header, recipe_for
from .footprint import link_alone, predict_footprint
from .sizes import Footprint, elf_footprint

_SKETCH = Footprint(flash=2_200, ram=550)  # Arduino's core with Serial, an example's own lines, and the stack


class OnlyModelFitsError(TooLargeError):
    """The model fits the board, and the verification firmware does not."""

    def __init__(self, recipe: Recipe, footprint: Footprint, cause: TooLargeError) -> None:
        board = recipe.board
        super().__init__(
            f"The model itself fits: it takes {footprint.flash:,} of {board.name}'s {board.flash_bytes:,} bytes of "
            f"flash. Testing it needs firmware that also holds the link and all of the header's functions. {cause}"
        )
        self.recipe, self.footprint = recipe, footprint


def room_for_model(board: Board) -> Footprint | None:
    """The most that one may take. An AVR's linker does not check that of a model alone."""
    return Footprint(board.flash_bytes, board.ram_bytes - STACK_BYTES) if board.ram_bytes else None


def build_firmware(
    model: Model,
    board: str | None,
    cc: str | None,
    optimize: Optimize | None,
    shipped: PathLike | None,
    progress: Progress = silent,
) -> Firmware:
    """The verification firmware, around a fresh header or the `shipped` one."""
    recipe = recipe_for(model, board, cc, optimize, shipped)
    progress(f"Building for {recipe.board.name}, optimised for {recipe.optimize}", 0, 1)
    header_file = model_header(model, recipe.optimize, shipped)
    try:
        return link_firmware(model, recipe, header_file)
    except TooLargeError as error:
        if footprint := _footprint_that_fits(model, recipe, header_file):
            raise OnlyModelFitsError(recipe, footprint, error) from error
        raise TooLargeError(f"The model itself is too large. {error}") from error


def _footprint_that_fits(model: Model, recipe: Recipe, header_file: Mapping[str, bytes]) -> Footprint | None:
    room = room_for_model(recipe.board)
    if room is None:
        return None
    try:
        footprint = predict_footprint(model, recipe, header_file)
    except TooLargeError:
        return None
    return footprint if footprint.flash <= room.flash and footprint.ram <= room.ram else None


def room_warnings(model: Model, board: str | None, cc: str | None, optimize: Optimize | None) -> list[str]:
    """Whether the model is too large for the board, or else whether its example is."""
    recipe = recipe_for(model, board, cc, optimize)
    if _footprint_that_fits(model, recipe, model_header(model, recipe.optimize)):
        return sketch_warnings(model, board, cc, recipe.optimize)
    name = recipe.board.name
    return [
        f"The model does not fit {name}. Give a budget, such as --max-flash, and train chooses one that does."
    ]


def sketch_warnings(model: Model, board: str | None, cc: str | None, optimize: Optimize) -> list[str]:
    """On an Arduino, whether the library's example would be too large. No budget counts its self-test."""
    room = find_board(board).room
    if room is None:
        return []
    recipe, header_file = recipe_for(model, board, cc, optimize), model_header(model, optimize)
    too_large = (
        f"With its self-test, the library's Arduino example will probably not fit {recipe.board.name}'s"
    )
    warnings = []
    if _self_test_flash(model, recipe, header_file) + _SKETCH.flash > room.flash:
        smaller = ", generate with --optimize size" if optimize == "speed" else ""
        warnings.append(f"{too_large} flash. Remove that call{smaller}, or give a lower --max-flash.")
    # The self-test has a second state, on the stack.
    state = predict_footprint(model, recipe, header_file).ram
    if state + _SKETCH.ram > room.ram:
        warnings.append(
            f"The model's state leaves a sketch too little of {recipe.board.name}'s RAM. Lower it with --max-ram."
        )
    elif 2 * state + _SKETCH.ram > room.ram:
        warnings.append(f"{too_large} RAM. Remove that call, or give a lower --max-ram.")
    return warnings


def _self_test_flash(model: Model, recipe: Recipe, header_file: Mapping[str, bytes]) -> float:
    """With the model, as the example builds it: Arduino compiles for size, whatever the header's mode."""
    prefix, as_arduino = model_prefix(model.name), replace(recipe, optimize="size")
    try:
        elf = link_alone(as_arduino, header_file, f"{prefix}_self_test", [f"-D{prefix.upper()}_ONE_SCORER"])
    except TooLargeError:
        return math.inf
    return elf_footprint(elf).flash
