"""The Jinja2 environment. Python decides, and templates print."""

import textwrap
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..trainer.model.model import Model
from ..trainer.version import VERSION
from .c.identifiers import comment_text, string_literal
from .c.literals import signed
from .interface import interface_of


def _fill(entries: list[str]) -> str:
    """Array entries as indented lines, broken only between entries."""
    text = " ".join(entry.replace(" ", "\0") + "," for entry in entries)
    return textwrap.indent(textwrap.fill(text, 96, break_long_words=False), "    ").replace("\0", " ")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "comment": comment_text,
        "c_string": string_literal,
        "signed": signed,
        "fill": _fill,
    }
    return environment


def render(template: str, **context: object) -> str:
    return _environment().get_template(f"{template}.j2").render(version=VERSION, **context)


def render_for(model: Model, template: str, **context: object) -> bytes:
    """A file that goes with a model's header."""
    interface = interface_of(model)
    names = {"p": interface.prefix, "P": interface.prefix.upper()}
    return render(template, model=model, interface=interface, **names, **context).encode()
