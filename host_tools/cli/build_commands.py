"""Commands that make C and firmware out of a model."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from .options import Compiling, Emulator, Header, Json, ModelFile, Optimize, emit, load_model

Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write into.")]
_PLATFORMIO_BOARDS = "microbit, nrf52840dk, stm32f4, uno, esp32, pico, or PlatformIO's PLATFORM:BOARD."


def _say(as_json: bool, text: str, **content: object) -> None:
    from ..reports.blocks import printable

    if as_json:
        emit(True, content, [])
    else:
        print(printable(text), flush=True)


def generate(
    model_file: ModelFile,
    output: Folder,
    package: Annotated[
        Literal["library", "platformio", "link"] | None,
        Option(
            help="A library for five build systems, a project with the verification firmware, or the link's sources."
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
    """
    from ... import codegen

    model = load_model(model_file)
    paths = codegen.generate(model, output, package=package, board=board, optimize=optimize, check=check)
    names = [str(path) for path in paths]
    _say(
        as_json,
        f"{output} is up to date." if check else "\n".join(names),
        files=names,
        fingerprint=f"{model.fingerprint:08X}",
    )


def build(
    model_file: ModelFile, compiling: Compiling, output: Folder = Path("build"), as_json: Json = False
) -> None:
    """Compile the verification firmware to ELF, HEX and BIN.

    Example: firmfit build heart.json --board nrf52840dk -o build/
    """
    from ..reports.terminal import progress_display
    from ..toolchain import building

    model = load_model(model_file)
    with progress_display() as progress:
        firmware = building.build(model, **vars(compiling), output=output, progress=progress)
    board, compiler = firmware.recipe.board.name, firmware.recipe.compiler.name
    names = [str(path) for path in firmware.files]
    _say(
        as_json,
        "\n".join([f"Built for {board} with {compiler}:", *names]),
        files=names,
        board=board,
        compiler=compiler,
    )


def flash(
    model_file: ModelFile,
    board: Annotated[str, Option(metavar="B", help=_PLATFORMIO_BOARDS)],
    port: Annotated[str | None, Option(help="The upload port. Default: PlatformIO looks for it.")] = None,
    optimize: Optimize = None,
    header: Header = None,
    as_json: Json = False,
) -> None:
    """Build the verification firmware with PlatformIO, and upload it.

    Example: firmfit flash heart.json --board uno --port /dev/ttyACM0
    """
    from ..reports.terminal import progress_display
    from ..toolchain import flashing

    model = load_model(model_file)
    with progress_display() as progress:
        progress("Building and uploading with PlatformIO", 0, 1)
        flashing.flash(model, board, port=port, optimize=optimize, header=header)
    _say(
        as_json,
        f"Uploaded. Next: firmfit verify {model_file} --port {port or 'auto'}",
        board=board,
        port=port,
    )


def emulate(
    model_file: ModelFile,
    compiling: Compiling,
    emulator: Emulator = None,
    listen: Annotated[
        int, Option(min=0, max=65535, metavar="PORT", help="The loopback port. Default: a free one.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Run the verification firmware in an emulator until Ctrl-C.

    Example: firmfit emulate heart.json --board stm32f4 --listen 5555
    """
    from ..emulators import running
    from ..toolchain import building

    firmware = building.build(load_model(model_file), **vars(compiling))
    board, compiler = firmware.recipe.board, firmware.recipe.compiler.name
    with running.boot(firmware.elf, board, emulator, listen=listen) as booted, suppress(KeyboardInterrupt):
        place = f" in {booted.name}" if booted.name else ""
        text = f"{board.name} ({compiler}) is running{place}. Connect with --port {booted.url}"
        _say(as_json, text, url=booted.url, board=board.name, emulator=booted.name, compiler=compiler)
        booted.wait()


def doctor(as_json: Json = False) -> None:
    """List the compilers, emulators and serial ports here, and what is missing.

    Example: firmfit doctor
    """
    from ..checks.doctor import Tool, examine
    from ..reports.blocks import Block, Grid, Heading, Paragraph

    def present(tools: list[Tool]) -> str:
        return ", ".join(tool.name for tool in tools if tool.found) or (
            "none found" if tools else "none needed"
        )

    found = examine()
    rows = [
        (b.board, b.cpu, "yes" if b.usable else "no", present(b.compilers), present(b.emulators))
        for b in found.boards
    ]
    tools = [
        *(tool for board in found.boards for tool in (*board.compilers, *board.emulators)),
        found.platformio,
    ]
    missing = list(dict.fromkeys((tool.name, tool.remedy) for tool in tools if not tool.found))
    blocks: list[Block] = [Grid(["board", "CPU", "usable", "compilers", "emulators"], rows, text_columns=5)]
    blocks += [Paragraph("\nPlatformIO is installed, for firmfit flash.")] * found.platformio.found
    blocks += [Heading("Serial ports"), Paragraph("\n".join(found.ports) or "none")]
    blocks += (
        [Heading("Missing, and how to install it"), Grid(["", ""], missing, text_columns=2)]
        if missing
        else []
    )
    emit(as_json, asdict(found) | {"usable": [board.board for board in found.boards if board.usable]}, blocks)
