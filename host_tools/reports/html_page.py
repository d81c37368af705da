"""A report as one self-contained HTML page."""

import base64
import io
import platform
import warnings
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...trainer.version import VERSION
from .blocks import Block, Grid, Heading, Plot

_INCHES, _SMALL_INCHES = (7, 4), (3.5, 2.4)


def _image(plot: Plot) -> str:
    """An SVG inside an img element, where no text can become markup or run."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "firmfit", "text.parse_math": False, "font.size": 9}
    # The browser draws the text, so a glyph that matplotlib's own font lacks does no harm.
    with (
        rc_context(style | {"axes.spines.top": False}),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        figure = Figure(_SMALL_INCHES if plot.small else _INCHES, layout="constrained")
        content = io.BytesIO()
        plot.draw(figure.subplots())
        figure.savefig(content, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()


def html_page(title: str, blocks: Sequence[Block], facts: Mapping[str, object]) -> str:
    """`facts` say how the report was made. The versions are added to them."""
    versions = {"firmfit": VERSION, "Python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "scikit-learn")}
    rows = [*facts.items(), ("versions", ", ".join(f"{name} {number}" for name, number in versions.items()))]
    environment = Environment(
        loader=PackageLoader(__package__), undefined=StrictUndefined, autoescape=True, trim_blocks=True
    )
    environment.filters |= {"image": _image, "kind": lambda block: type(block).__name__}
    blocks = [*blocks, Heading("How this report was made"), Grid(["", ""], rows, text_columns=2)]
    return environment.get_template("report.html.j2").render(title=title, blocks=blocks)
