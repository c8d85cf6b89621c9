"""The JUnit report, for CI systems.

A verified solution is one test case, which passes if it does what is expected of it. Any other
submission is a suite with a case for each test.
"""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from judge.core.diagnostics import Diagnostic, Status
from judge.core.results import SubmissionResult, TestResult
from judge.core.verdict import Verdict
from judge.core.wording import printable, shown
from judge.reports.report import Report

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> list[bytes]:
    suites: dict[str, list[Element]] = {}
    for submission in report.submissions:
        if submission.assessment or (submission.verdict is Verdict.SKIPPED and submission.message):
            suites.setdefault(submission.problem.id, []).append(_solution(submission))
        else:
            suites.setdefault(shown(submission.program.path), []).extend(_tests(submission))
    for diagnostic in report.diagnostics:
        if status := report.status_of(diagnostic):
            suites.setdefault("diagnostics", []).append(_diagnostic(diagnostic, status))

    warnings = {shown(s.program.path): s.warnings for s in report.submissions if s.warnings}
    root = Element("testsuites", name="judge")
    for name, cases in suites.items():
        suite = SubElement(root, "testsuite", name=printable(name))
        for case in cases:
            case.set("classname", printable(name))
            suite.append(case)
        if name in warnings:
            SubElement(suite, "system-err").text = "\n".join(warnings[name])
    for element in (root, *root):
        _add_totals(element)
    del root.attrib["skipped"]  # Jenkins's schema allows it only on a suite
    indent(root)
    xml: bytes = tostring(root, "utf-8", xml_declaration=True)
    return [xml, b"\n"]


def _solution(submission: SubmissionResult) -> Element:
    seconds = sum(result.cpu_time or 0 for result in submission.tests)
    name, assessment = submission.name, submission.assessment
    if assessment is None:
        return _case(name, seconds, "skipped", submission.message)
    if not submission.failed:
        return _case(name, seconds)
    summary = f"expected {assessment.expectation.text}, but {'; '.join(assessment.misses)}"
    details = _details(assessment.surprise) if assessment.surprise else submission.message
    return _case(
        name, seconds, "error" if submission.has_judge_error else "failure", summary, details
    )


def _tests(submission: SubmissionResult) -> list[Element]:
    if submission.message:
        kind = "error" if submission.has_judge_error else "failure"
        return [_case("build", 0, kind, submission.verdict, submission.message)]
    kinds = {Verdict.AC: None, Verdict.SKIPPED: "skipped", Verdict.JE: "error"}
    return [
        _case(r.name, r.cpu_time or 0, kinds.get(r.verdict, "failure"), r.verdict, _details(r))
        for r in submission.tests
    ]


def _details(result: TestResult) -> str:
    return "\n".join(filter(None, (result.message, result.transcript, result.stderr)))


def _diagnostic(diagnostic: Diagnostic, status: Status) -> Element:
    kind = "failure" if status is Status.FAILED else "error"
    name = shown(diagnostic.file) if diagnostic.file else "judge"
    name += f":{diagnostic.line}" if diagnostic.line else ""
    return _case(name, 0, kind, diagnostic.message, f"{diagnostic.message}\n{diagnostic.fix}")


def _case(
    name: str, seconds: float, kind: str | None = None, summary: str = "", details: str = ""
) -> Element:
    case = Element("testcase", name=printable(name), time=f"{seconds:.3f}")
    if kind:
        SubElement(case, kind, message=printable(summary)).text = printable(details.strip())
    return case


def _add_totals(element: Element) -> None:
    cases = list(element.iter("testcase"))
    element.set("tests", str(len(cases)))
    for total, kind in _COUNTED.items():
        element.set(total, str(sum(case.find(kind) is not None for case in cases)))
    element.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
