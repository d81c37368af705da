"""What a user should know of a file that was read all the same."""

import warnings


class ReadingWarning(UserWarning):
    """A file was read in a way that its owner should check. The command line prints each once."""


def notify(message: str) -> None:
    warnings.warn(message, ReadingWarning, stacklevel=2)
