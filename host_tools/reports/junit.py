"""The result of verify as JUnit XML."""

from xml.etree import ElementTree

from ...trainer.model.model import Model
from ..checks.verdict import TOOL_FAULTS, Verification
from .blocks import printable
from .verify_report import mismatch_lines

# A test case per place where a run can fail, with the faults that fail it.
_CASES = {
    "link": (*TOOL_FAULTS, "reset"),
    "model": ("model",),
    "firmware equals the reference": ("firmware",),
    "quantisation within the bound": ("quantisation",),
}


def junit_xml(model: Model, found: Verification) -> str:
    """Cases that a broken link left untested are skipped."""
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", name="firmfit verify", tests=str(len(_CASES)), time=f"{found.seconds:.3f}"
    )
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in found.as_dict().items():
        if isinstance(value, str | int | float):
            ElementTree.SubElement(properties, "property", name=name, value=printable(value))
    for name, faults in _CASES.items():
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(f"firmfit.{found.model}"), name=name
        )
        if messages := [message for fault, message in found.problems if fault in faults]:
            details = mismatch_lines(model, found) if "firmware" in faults else []
            failure = ElementTree.SubElement(case, "failure", message=printable(messages[0]))
            failure.text = printable("\n".join([*messages, *details]))
        elif found.records < found.planned and name != "link":
            ElementTree.SubElement(case, "skipped", message="The run did not finish.")
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    suite.set("errors", "0")
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(suites, "unicode") + "\n"
