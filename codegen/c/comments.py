"""Comments, in which users' text stays inert."""

import re
import textwrap

_WIDTH = 110
# The place inside */ and /*, inside //, which MISRA bars from comments, and inside a trigraph's ??.
_INSIDE_A_TOKEN = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=[*/])|(?<=\?)(?=\?)")


def comment_text(text: object) -> str:
    """Text that cannot end, nest or continue a C comment."""
    printable = "".join(character if character.isprintable() else " " for character in str(text))
    return _INSIDE_A_TOKEN.sub(" ", printable)


def comment(text: str) -> str:
    return f"/* {comment_text(text)} */"


def noted(code: str, note: str) -> str:
    """A line of code, and a comment after it unless `note` is empty."""
    return f"{code} {comment(note)}" if note else code


def paragraph(text: str) -> str:
    """Lines for the inside of a block comment, with a hanging indent."""
    return textwrap.fill(
        comment_text(text),
        _WIDTH,
        initial_indent=" * ",
        subsequent_indent=" *   ",
        break_long_words=False,
        break_on_hyphens=False,
    )
