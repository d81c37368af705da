"""The Jinja2 environment. Python decides, and templates print. Each template lies beside its Python."""

from collections.abc import Iterable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..trainer.model.model import Model
from ..trainer.version import VERSION
from .c.branches import indented
from .c.comments import comment_text, paragraph
from .c.literals import hexadecimal, modular, signed
from .c.rom import Rom
from .interface import interface_of


def _body(lines: Iterable[str]) -> str:
    return "\n".join(indented(list(lines)))


def _definition(table: Rom) -> str:
    return "\n".join(table.lines)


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
        "body": _body,
        "comment": comment_text,
        "definition": _definition,
        "hexadecimal": hexadecimal,
        "modular": modular,
        "paragraph": paragraph,
        "signed": signed,
    }
    return environment


def render(model: Model, template: str, **context: object) -> str:
    """Every template also sees the model, its interface, and its prefix as `p` and `P`."""
    interface = interface_of(model)
    prefixes = {"p": interface.prefix, "P": interface.prefix.upper()}
    found = _environment().get_template(f"{template}.j2")
    return found.render(version=VERSION, model=model, interface=interface, **prefixes, **context)


def render_for(model: Model, template: str, **context: object) -> bytes:
    """A file that goes with a model's header."""
    return render(model, template, **context).encode()
