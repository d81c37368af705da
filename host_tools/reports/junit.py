"""The result of verify as JUnit XML."""

from xml.etree import ElementTree

from ...trainer.model.model import Model
from ..checks.verdict import TOOL_FAULTS, Verification
from .blocks import printable
from .verify_report import alarm_mismatch_lines, mismatch_lines

# A test case per place where a run can fail, with the faults that fail it.
_CASES = {
    "link": (*TOOL_FAULTS, "reset"),
    "model": ("model",),
    "firmware equals the reference": ("firmware",),
    "quantisation within the bound": ("quantisation",),
}
_ALARM_CASE = "alarm equals the reference"


def _cases(model: Model, found: Verification) -> dict[str, list[str]]:
    """By name, the lines that say why each has failed."""
    cases = {}
    for name, faults in _CASES.items():
        cases[name] = [message for fault, message in found.problems if fault in faults]
        if cases[name] and "firmware" in faults:
            cases[name] += mismatch_lines(model, found)
    if found.alarm:
        cases[_ALARM_CASE] = alarm_mismatch_lines(found)
        if found.alarm.mismatches:
            cases[_ALARM_CASE].insert(0, found.alarm.difference)
    return cases


def _has_run(case: str, found: Verification) -> bool:
    if case == _ALARM_CASE and found.alarm and not found.alarm.is_complete:
        return False
    return case == "link" or found.has_sent_all


def _class_name(found: Verification) -> str:
    """GitLab keeps only the first of the cases with one class and name, so the class says what was tested."""
    setup = found.setup
    parts = ["firmfit", found.model, setup.board, setup.emulator, setup.port]
    if setup.compiler:
        compiler_without_version = setup.compiler.partition(" ")[0]
        parts += [compiler_without_version, setup.optimize]
    elif setup.elf:
        parts.append(setup.elf.as_posix())
    return printable(".".join(part for part in parts if part))


def junit_xml(model: Model, found: Verification) -> str:
    """Cases that a broken link left untested are skipped."""
    suites = ElementTree.Element("testsuites")
    cases = _cases(model, found)
    suite = ElementTree.SubElement(
        suites, "testsuite", name="firmfit verify", tests=str(len(cases)), time=f"{found.seconds:.3f}"
    )
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in found.as_dict().items():
        if isinstance(value, str | int | float):
            ElementTree.SubElement(properties, "property", name=name, value=printable(value))
    for name, failures in cases.items():
        case = ElementTree.SubElement(suite, "testcase", classname=_class_name(found), name=name)
        if failures:
            failure = ElementTree.SubElement(case, "failure", message=printable(failures[0]))
            failure.text = printable("\n".join(failures))
        elif not _has_run(name, found):
            ElementTree.SubElement(case, "skipped", message="The run did not finish.")
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    suite.set("errors", "0")
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(suites, "unicode") + "\n"
