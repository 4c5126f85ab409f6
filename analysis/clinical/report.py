"""What a report says of one person."""

from dataclasses import dataclass

import numpy as np

from analysis.clinical import people
from analysis.clinical.assessment import Assessment, Reference
from analysis.clinical.measures import Lines, Measure, load_measures, number_text
from analysis.clinical.signs import Sign, load_signs
from analysis.clinical.study_reference import StudyReference
from analysis.clinical.verdicts import Status

DISCLAIMER = "For teaching. A sign describes a face; it is not a diagnosis, and many typical people have one."
SYNTHETIC = "This face is simulated. It is not a patient."
PROJECTED = "Measured on a 2D picture: distances are projections, and change with the turn of the head."


@dataclass(frozen=True)
class MeasuredValue:
    """One row of the table of measurements."""

    measure: Measure
    value: float
    callipers: Lines
    estimated: bool
    z: float | None
    mean: float | None
    sd: float | None
    reference: str | None
    """The name of the reference that gave z."""
    remark: str
    """Why this value has no z-score or gives no sign, where that is not so of the whole person."""

    @property
    def text(self) -> str:
        return self.measure.text(self.value)

    @property
    def z_text(self) -> str:
        return "" if self.z is None else number_text(self.z, signed=True)

    @property
    def expected_text(self) -> str:
        """The reference's mean and SD, such as "47.9 ± 3.5 mm"."""
        if self.mean is None or self.sd is None:
            return ""
        return f"{number_text(self.mean)} ± {self.measure.text(self.sd)}"


@dataclass(frozen=True)
class Finding:
    """One sign, as assessed in one person."""

    sign: Sign
    status: str
    """One of present, borderline and absent."""
    sentence: str
    """The measurement behind it, against what the reference expects."""
    ruled_out: bool
    """Absent by HPO's own definition, by more than the uncertainty, against people known to be typical."""


@dataclass(frozen=True)
class SubjectReport:
    id: str
    age: float | None
    sex: str | None
    synthetic: bool
    values: tuple[MeasuredValue, ...]
    signs: tuple[Finding, ...]
    """The present ones, then the borderline."""
    absent: tuple[Finding, ...]
    references: tuple[str, ...]
    """A sentence on each reference that was used, with its population."""
    reason: str | None
    """Why there is no z-score and no sign."""
    unavailable: tuple[tuple[str, str], ...]
    """The label of each measure that was not taken, and why."""
    summary: str
    notes: tuple[str, ...]
    """To be printed with the report."""


def subject_report(assessment: Assessment, row: int) -> SubjectReport:
    """The measurements, z-scores, signs and references of the person in this row."""
    cohort, taken = assessment.cohort, assessment.measurements
    values = {key: _value(assessment, key, row) for key, own in taken.values.items() if np.isfinite(own[row])}
    findings = [
        _finding(assessment, load_signs()[hpo], Status(status[row]), values, row)
        for hpo, status in assessment.statuses.items()
        if status[row] != Status.NOT_ASSESSED
    ]
    present, borderline, absent = (
        tuple(item for item in findings if item.status == word)
        for word in ("present", "borderline", "absent")
    )
    age, sex = float(people.ages(cohort)[row]), people.sexes(cohort)[row]
    return SubjectReport(
        id=cohort.ids[row],
        age=None if np.isnan(age) else age,
        sex=("male" if sex > 0 else "female") if sex else None,
        synthetic=cohort.synthetic,
        values=tuple(values.values()),
        signs=present + borderline,
        absent=absent,
        references=tuple(reference_text(item) for item in assessment.references_of(row)),
        reason=assessment.reasons[row],
        unavailable=tuple((load_measures()[key].label, why) for key, why in taken.unavailable.items()),
        summary=assessment.reasons[row] or _summary(present, borderline, len(findings)),
        notes=(*[SYNTHETIC] * cohort.synthetic, *[PROJECTED] * taken.projected, DISCLAIMER),
    )


def reference_text(reference: Reference) -> str:
    """A reference's name, population and source."""
    return f"{reference.name}: {reference.population}. {reference.source}".strip()


def _value(assessment: Assessment, key: str, row: int) -> MeasuredValue:
    taken, scores = assessment.measurements, assessment.scores[key]
    estimated, scored = bool(taken.estimated[key][row]), scores.reference[row] >= 0
    remark = ""
    if estimated:
        remark = "Rests on an estimated point, so it has no z-score and gives no sign."
    elif not scored and assessment.reasons[row] is None:
        remark = "No norm for this measure."
    elif scored and assessment.jaw_open(key)[row]:
        remark = "The mouth is open, so it gives no sign."
    z, mean, sd = (float(array[row]) if scored else None for array in (scores.z, scores.mean, scores.sd))
    reference = assessment.references[scores.reference[row]].name if scored else None
    value = float(taken.values[key][row])
    return MeasuredValue(
        load_measures()[key], value, taken.callipers[key], estimated, z, mean, sd, reference, remark
    )


def _finding(
    assessment: Assessment, sign: Sign, status: Status, values: dict[str, MeasuredValue], row: int
) -> Finding:
    keys = [key for key in (sign.measure, sign.also) if key]
    sentence = " ".join(
        f"{item.measure.label} {item.text}, against {item.expected_text} (z {item.z_text})."
        for item in (values[key] for key in keys)
    )
    doubtful = any(
        isinstance(reference, StudyReference)
        and (not reference.declared or reference.synthetic != assessment.cohort.synthetic)
        for reference in (assessment.references[assessment.scores[key].reference[row]] for key in keys)
    )
    return Finding(
        sign, status.word, sentence, status == Status.RULED_OUT and not (sign.convention or doubtful)
    )


def _summary(present: tuple[Finding, ...], borderline: tuple[Finding, ...], assessed: int) -> str:
    parts = [
        f"{title}: {', '.join(item.sign.name for item in findings)}."
        for title, findings in (("Present", present), ("Borderline", borderline))
        if findings
    ]
    if not assessed:
        return "These measurements define no sign."
    return " ".join(parts) or f"None of the {assessed} signs that could be measured is present or borderline."
