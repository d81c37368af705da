"""What a user should know of a file that was read all the same."""

import warnings

# edfio's warnings, for which our reader gives a notice that names the file. They are told by their words, since
# one that comes from a worker process has lost its module.
SAID_BY_OUR_READERS = r"Incomplete data record|[EB]DF header indicates|.*returning uncalibrated signal"


class ReadingWarning(UserWarning):
    """A file was read in a way that its owner should check. The command line prints each once."""


def notify(message: str) -> None:
    warnings.warn(message, ReadingWarning, stacklevel=2)
