"""Outcomes as JUnit XML, which CI systems display."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from render_farm.checks.golden.check import CaseResult

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(suite_name: str, outcomes: Sequence[CaseResult]) -> bytes:
    kinds = [outcome.difference.moved for outcome in outcomes if outcome.difference]
    counts = {"tests": len(outcomes), "errors": kinds.count("error"), "failures": len(kinds) - kinds.count("error")}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {key: str(count) for key, count in counts.items()}, name=suite_name
    )
    for outcome in outcomes:
        case = ElementTree.SubElement(
            suite, "testcase", classname=suite_name, name=outcome.name, time=f"{outcome.seconds:.3f}"
        )
        if difference := outcome.difference:
            tag = "error" if difference.moved == "error" else "failure"
            ElementTree.SubElement(
                case, tag, type=difference.moved, message=difference.message
            ).text = outcome.explanation
    return _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, "unicode")).encode()
