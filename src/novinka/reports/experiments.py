"""What an experiment or the judges found, as words and tables for a terminal or a page."""

import math
from typing import NamedTuple

from novinka.evaluation.experiments import Report
from novinka.evaluation.experiments.verdict import Arm
from novinka.evaluation.judging import Agreement
from novinka.metrics import Estimate
from novinka.metrics.statistics import LEAST_RESAMPLED
from novinka.model.wording import counted
from novinka.reports.findings import Findings, Table


class Words(NamedTuple):
    name: str
    meaning: str
    format: str


OUTCOMES = {
    "click_through": Words("Click-through", "Clicks per article served.", ".2%"),
    "long_reads": Words("Long reads", "Reads of over 15 seconds, per article served.", ".2%"),
    "r_score": Words("R-score", "How high the method itself ranked what was clicked.", ".1f"),
    "visits": Words("Visits", "Per reader.", ".2f"),
    "time_spent": Words("Time spent", "Seconds of reading, per reader.", ".1f"),
}


def of_report(report: Report) -> Findings:
    experiment, tables = report.experiment, []
    for name in sorted(experiment.outcomes, key=lambda name: name != experiment.goal):
        words = OUTCOMES[name]
        note = words.meaning
        if name == experiment.goal:
            note = f"The goal. {note} Brackets hold 95% intervals that stay valid however often you look."
        rows = [_row(arm, name) for arm in report.arms]
        difference = "Difference, in points" if "%" in words.format else "Difference"
        tables.append(Table(words.name, note, ["Method", "Finding", "Lift", "Mean", difference], rows))
    split = report.sample_ratio_p
    planned = " : ".join(f"{share:.0%}" for share in experiment.shares)
    note = "" if split is None else f"Planned as {planned}. Sample ratio p = {split:.3g}; below 0.001 is a mismatch."
    rows = [[arm.method, f"{arm.readers:,}", f"{arm.lists:,}"] for arm in report.arms]
    return Findings(
        experiment.name, report.summary, [*tables, Table("Traffic", note, ["Method", "Readers", "Lists"], rows)]
    )


def of_judgments(found: Agreement) -> Findings:
    if not found.comparisons:
        return Findings("Judging", "No pair has been judged yet. That is done in the reader, at /judge.", [])
    summary = f"{counted(found.comparisons, 'comparison')} by {counted(found.judges, 'judge')}."
    questions = found.questions.values()
    leading = found.questions["read_next"].agreement
    rows = [
        [method, *(_figure(question.agreement[method], ".0%") for question in questions)]
        for method in sorted(leading, key=lambda method: -leading[method].value)
    ]
    rows.append(["Choices made", *(f"{question.choices:,}" for question in questions)])
    note = "How often each method ranked the chosen article higher; chance is 50%. "
    if all(math.isnan(share.low) for question in questions for share in question.agreement.values()):
        note += f"Not enough data for intervals: they need choices after {LEAST_RESAMPLED} different articles."
    else:
        note += "Brackets hold 95% intervals, for these judges."
    columns = ["Method", *(name.replace("_", " ").capitalize() for name in found.questions)]
    return Findings("Judging", summary, [Table("Agreement", note, columns, rows)])


def _row(arm: Arm, name: str) -> list[str]:
    outcome, format = arm.outcomes[name], OUTCOMES[name].format
    difference = _figure(outcome.difference, f"+{format}") if outcome.difference else ""
    lift = "" if outcome.lift is None or math.isnan(outcome.lift) else f"{outcome.lift:+.1%}"
    return [arm.method, outcome.finding or "control", lift, _figure(outcome.mean, format), difference.replace("%", "")]


def _figure(estimate: Estimate, format: str) -> str:
    if math.isnan(estimate.value):
        return ""
    interval = "" if math.isnan(estimate.high) else f" [{estimate.low:{format}}, {estimate.high:{format}}]"
    return f"{estimate.value:{format}}{interval}"
