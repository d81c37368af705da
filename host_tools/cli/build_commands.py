"""Commands that make C and firmware out of a model."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ...firmware import boards_with
from .option_groups import BuildGroup
from .options import EmulatorName, Folder, Header, Json, ModelFile, Optimize
from .printing import print_report, print_text

_PLATFORMIO_BOARDS = f"{', '.join(boards_with('platformio.ini'))}, or PlatformIO's PLATFORM:BOARD."


def generate(
    model_file: ModelFile,
    output: Folder,
    package: Annotated[
        Literal["library", "platformio", "link"] | None,
        Option(
            help="library: for Arduino, CMake, PlatformIO, Zephyr and ESP-IDF, with an example sketch. "
            "platformio: a project with the verification firmware. link: that firmware's sources."
        ),
    ] = None,
    board: Annotated[
        str | None, Option(metavar="B", help=f"For --package platformio: {_PLATFORMIO_BOARDS}")
    ] = None,
    optimize: Optimize = None,
    check: Annotated[bool, Option("--check", help="Write nothing, and fail if DIR is stale.")] = False,
    as_json: Json = False,
) -> None:
    """Write the model as one self-contained C header.

    Example: firmfit generate heart.json -o include/

    Example: firmfit generate wrist.json --package library -o Arduino/libraries/wrist
    """
    from ... import codegen
    from ...trainer.model.model import Model

    model = Model.load(model_file)
    paths = codegen.generate(model, output, package=package, board=board, optimize=optimize, check=check)
    names = [str(path) for path in paths]
    content = {"files": names, "fingerprint": f"{model.fingerprint:08X}"}
    print_text(as_json, content, f"{output} is up to date." if check else "\n".join(names))


def build(
    model_file: ModelFile, build_options: BuildGroup, output: Folder = Path("build"), as_json: Json = False
) -> None:
    """Compile the verification firmware to ELF, HEX and BIN.

    Example: firmfit build heart.json --board nrf52840dk -o build/
    """
    from ... import host_tools
    from ..reports.terminal import progress_display

    with progress_display() as progress:
        firmware = host_tools.build(model_file, output=output, progress=progress, **vars(build_options))
    board, compiler = firmware.recipe.board.name, firmware.recipe.compiler.name
    names = [str(path) for path in firmware.files]
    content = {"files": names, "board": board, "compiler": compiler}
    print_text(as_json, content, "\n".join([f"Built for {board} with {compiler}:", *names]))


def flash(
    model_file: ModelFile,
    board: Annotated[str, Option(metavar="B", help=_PLATFORMIO_BOARDS)],
    port: Annotated[
        str | None, Option(help="The board's serial port, or auto. Default: that of the only board.")
    ] = None,
    optimize: Optimize = None,
    header: Header = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="How long the board has to answer.")] = 10.0,
    as_json: Json = False,
) -> None:
    """Upload the verification firmware to a board.

    PlatformIO does the upload. The board is then asked for the model's fingerprint.

    Example: firmfit flash heart.json --board uno --port /dev/ttyACM0
    """
    from ... import host_tools
    from ..reports.terminal import progress_display

    with progress_display() as progress:
        done = host_tools.flash(
            model_file, board, port=port, optimize=optimize, header=header, timeout=timeout, progress=progress
        )
    if done.confirmed:
        text = (
            f"Uploaded and confirmed: the board on {done.port} answers with the fingerprint {done.fingerprint}.\n"
            f"Next: firmfit verify {model_file} --port {done.port}"
        )
    else:
        text = (
            f"The uploader said:\n{done.output}\n"
            "The upload is not confirmed: there is no serial port on which to ask the board.\n"
            f"To find out: firmfit verify {model_file} --port PORT"
        )
    print_text(as_json, asdict(done) | {"board": board}, text)


def emulate(
    model_file: ModelFile,
    build_options: BuildGroup,
    emulator: EmulatorName = None,
    listen: Annotated[
        int, Option(min=0, max=65535, metavar="PORT", help="The loopback port. Default: a free one.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Run the verification firmware in an emulator until Ctrl-C.

    Example: firmfit emulate heart.json --board stm32f4 --listen 5555
    """
    from ... import host_tools

    with (
        host_tools.emulate(model_file, emulator=emulator, listen=listen, **vars(build_options)) as running,
        suppress(KeyboardInterrupt),
    ):
        place = f" in {running.emulator}" if running.emulator else ""
        text = f"{running.board} ({running.compiler}) is running{place}. Connect with --port {running.url}"
        print_text(as_json, running.as_dict(), text)
        running.wait()


def doctor(as_json: Json = False) -> None:
    """List the tools and serial ports here, and what is missing.

    Example: firmfit doctor
    """
    from ... import host_tools
    from ..reports.doctor_report import doctor_blocks

    found = host_tools.doctor()
    print_report(as_json, found.as_dict(), doctor_blocks(found))
