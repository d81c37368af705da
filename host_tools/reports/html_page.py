"""Reports as files: one self-contained HTML page, or JUnit XML."""

import base64
import io
import platform
import warnings
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any
from xml.etree import ElementTree

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...trainer.version import VERSION
from ..checks.verdict import Verification
from .blocks import Block, Grid, Heading, Plot, printable
from .verify_report import mismatch_lines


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
        figure, content = Figure((3.5, 2.4) if plot.small else (7, 4), layout="constrained"), io.BytesIO()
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


def junit_xml(found: Verification) -> str:
    """A test case per place where a run can fail. Those that a broken link left untested are skipped."""
    cases = {
        "link": ("tool", "link", "protocol", "reset"),
        "model": ("model",),
        "firmware equals the reference": ("firmware",),
        "quantisation within the bound": ("quantisation",),
    }
    suite = ElementTree.Element(
        "testsuite", name="firmfit verify", tests=str(len(cases)), time=f"{found.seconds:.3f}"
    )
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in found.as_dict().items():
        if isinstance(value, str | int | float):
            ElementTree.SubElement(properties, "property", name=name, value=printable(value))
    for name, faults in cases.items():
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(f"firmfit.{found.model}"), name=name
        )
        if messages := [message for fault, message in found.problems if fault in faults]:
            details = mismatch_lines(found) if "firmware" in faults else []
            failure = ElementTree.SubElement(case, "failure", message=printable(messages[0]))
            failure.text = printable("\n".join([*messages, *details]))
        elif found.records < found.planned and name != "link":
            ElementTree.SubElement(case, "skipped", message="The run did not finish.")
    counts = {
        "failures": len(suite.findall("*/failure")),
        "skipped": len(suite.findall("*/skipped")),
        "errors": 0,
    }
    suite.attrib |= {name: str(count) for name, count in counts.items()}
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(suites, "unicode") + "\n"
