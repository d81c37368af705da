"""The failures that users are meant to read. Each knows its exit status."""


class FirmfitError(Exception):
    """A failure whose message names the thing, the cause and the way out."""

    status: int


class CheckError(FirmfitError):
    """A comparison or a budget failed."""

    status = 1


class InputError(FirmfitError, ValueError):
    """A file, a table or an option cannot be used."""

    status = 2


class ToolError(FirmfitError):
    """A compiler, an emulator or the serial link failed."""

    status = 3
