"""Outcomes as JUnit XML, which CI systems display."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from render_farm.checks.golden.check import CaseResult
from render_farm.core.reports import check_report, write_report

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNSEALED = (
    rb'<testsuites><testsuite tests="\d+" errors="\d+" failures="\d+" name="([^"]*)"><testcase classname="\1" name='
    rb".*</testsuite></testsuites>\Z"
)


def check_junit(path: Path) -> None:
    check_report(path, _UNSEALED)


def write_junit(path: Path, suite_name: str, outcomes: Sequence[CaseResult]) -> None:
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
    write_report(path, _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, "unicode")).encode(), _UNSEALED)
