"""An assessment as plain text, for a terminal."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.clinical.assessment import Assessment
from analysis.clinical.measures import load_measures
from analysis.clinical.people import years
from analysis.clinical.report import DISCLAIMER, PROJECTED, SubjectReport, reference_text, subject_report


def text_lines(assessment: Assessment) -> Iterator[str]:
    """A table for each person, then the references and what could not be measured, once for all."""
    cohort = assessment.cohort
    for row in range(len(cohort.ids)):
        yield from _person(subject_report(assessment, row))
        yield ""
    yield from map(reference_text, assessment.references_of(slice(None)))
    for key in assessment.measurements.values:
        if (measure := load_measures()[key]).note:
            yield f"{measure.label}. {measure.note}"
    by_reason = defaultdict(list)
    for key, reason in assessment.measurements.unavailable.items():
        by_reason[reason].append(key)
    for reason, keys in by_reason.items():
        yield f"Not measured: {', '.join(keys)}. {reason}"
    if assessment.measurements.projected:
        yield PROJECTED
    yield DISCLAIMER


def _person(report: SubjectReport) -> Iterator[str]:
    age = None if report.age is None else f"age {years(report.age)}"
    # An id comes from a file, and must not be able to send commands to the terminal.
    name = "".join(letter if letter.isprintable() else "?" for letter in report.id)
    yield ", ".join(filter(None, (name, report.sex, age, "simulated" * report.synthetic)))
    measures = [item.measure for item in report.values]
    titles = [f"{each.label} ({each.key})" if each.kind == "distance" else each.label for each in measures]
    width = max(map(len, titles), default=0)
    if report.references:
        yield f"  {'':{width}}  {'value':>9}  {'z':>5}  {'expected':>16}  reference"
    for title, item in zip(titles, report.values, strict=True):
        remark = "estimated" if item.estimated else " ".join(filter(None, (item.reference, item.remark)))
        numbers = f"{item.text:>9}  {item.z_text:>5}  {item.expected_text:>16}"
        yield f"  {title:{width}}  {numbers}  {remark}".rstrip()
    for finding in report.signs:
        convention = " (Faceatlas's cut-off, not HPO's)" * finding.sign.convention
        yield f"  {finding.status}: {finding.sign.name} {finding.sign.hpo}{convention}"
    if not report.signs:
        yield f"  {'No z-scores or signs. ' * bool(report.reason)}{report.summary}"
