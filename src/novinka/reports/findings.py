"""What was found on runs, a replay or readers' behaviour, as words and tables for a terminal or a page."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from novinka.metrics import Estimate
from novinka.model.wording import counted

if TYPE_CHECKING:
    from novinka.evaluation.behaviour import Behaviour
    from novinka.evaluation.replay import Replay
    from novinka.metrics.comparison import Score

GROUPS = {"all": "All readers", "known": "Known readers", "new": "New readers"}


class Table(NamedTuple):
    heading: str
    note: str
    columns: list[str]
    rows: list[list[str]]


class Findings(NamedTuple):
    title: str
    summary: str
    tables: list[Table]


def of_runs(scores: Mapping[str, Mapping[str, Score]]) -> Findings:
    first, *others = scores
    tables = []
    for run, by_measure in scores.items():
        columns, rows = ["Measure", "Mean", "95% interval"], []
        modelled = any(score.depth is not None for score in by_measure.values())
        for name, score in by_measure.items():
            rows.append([name, _number(score.mean.value, 4), _range(score.mean, 4)])
            if score.difference:
                rows[-1] += [_estimate(score.difference, 4, "+"), _p_value(score.p)]
            elif modelled:
                rows[-1] += [_number(score.depth, 2), _number(score.total_gain), _number(score.residual, 4)]
        if run != first:
            note = f"Against {first}, by the paired t-test{', with the Holm correction' * (len(others) > 1)}."
            tables.append(Table(run, note, [*columns, "Difference", "p"], rows))
        else:
            tables.append(Table(run, "", columns + ["Depth", "Total gain", "Residual"] * modelled, rows))
    queries = len(next(iter(scores[first].values())).queries)
    return Findings(
        "How the runs score", f"Means over {queries:,} judged quer{'y' if queries == 1 else 'ies'}.", tables
    )


def of_replay(found: Replay) -> Findings:
    tables = []
    for name, group in found.groups.items():
        measures = list(next(iter(group.methods.values())).scores)
        rows = []
        for method, result in group.methods.items():
            first, *rest = map(_estimate, result.scores.values())
            lead = "" if method == group.best_baseline else _estimate(result.lead, 3, "+")
            rows.append([method, first, lead, *rest, _number(result.coverage)])
        note = (
            f"{group.trials:,} {found.task} by {counted(group.readers, 'reader')}. "
            f"The lead is in {measures[0]}, over the best baseline, {group.best_baseline}."
        )
        tables.append(Table(GROUPS[name], note, ["Method", measures[0], "Lead", *measures[1:], "Coverage"], rows))
    question = {
        "clicks": f"Is the next click among the {found.limit} recommendations?",
        "lists": "Does what was clicked lead the rest of its list?",
    }[found.task]
    summary = (
        f"{question} Tested from {found.since:%Y-%m-%d %H:%M} to {found.until:%Y-%m-%d %H:%M} UTC, on "
        f"{'every reader' if found.every == 1 else f'one reader in {found.every}'}, in a log of {found.events:,} events"
        f"{f' (and {found.untimed:,} left out for having no time)' if found.untimed else ''}. "
        "Brackets hold 95% intervals, from resampling readers."
    )
    return Findings("What works on this log", summary, tables)


def of_behaviour(found: Behaviour) -> Findings:
    fits = [
        [fit.name, *([_range(value, 2) for value in fit.settings.values()] or [""]), f"{fit.behind:,.1f}"]
        for fit in found.metrics
    ]
    curve = [[str(rank), _number(c.value), _range(c)] for rank, c in enumerate(found.continuation, 1)]
    terms = {
        "At the start": found.regression.intercept,
        "Each rank": found.regression.rank,
        "Each click so far": found.regression.gain,
        "Spread between readers": found.regression.reader_spread,
    }
    how = {
        "seen": "Impressions are read as what each reader scrolled to.",
        "served": "Impressions are read as whole lists, so leaving is inferred from clicks thinning out. "
        "If better articles stand higher, readers go further than this says.",
    }[found.impressions]
    close = " or ".join(fit.name for fit in found.metrics[1:] if fit.behind < 10)
    summary = (
        f"{found.metrics[0].name} fits best{f', though not clearly better than {close}' if close else ''}. "
        f"From {found.lists:,} lists and {found.clicks:,} clicks by {counted(found.readers, 'reader')}. {how}"
    )
    tables = [
        Table("Metrics by fit", "Over 10 behind is decisive.", ["Metric", "95% interval", "Behind, in AIC"], fits),
        Table("The chance of going on", "", ["From rank", "Chance", "95% interval"], curve),
        Table(
            "What changes it",
            "A logistic regression, in log-odds. Below 0, readers leave sooner.",
            ["Term", "Effect", "95% interval"],
            [[name, _number(value.value), _range(value)] for name, value in terms.items()],
        ),
    ]
    return Findings("Which metric fits our readers?", summary, tables)


def _number(value: float | None, places: int = 3, sign: str = "") -> str:
    return "" if value is None or math.isnan(value) else f"{value:{sign}.{places}f}"


def _range(estimate: Estimate, places: int = 3, sign: str = "") -> str:
    return "" if math.isnan(estimate.low) else f"[{estimate.low:{sign}.{places}f}, {estimate.high:{sign}.{places}f}]"


def _estimate(estimate: Estimate, places: int = 3, sign: str = "") -> str:
    return f"{_number(estimate.value, places, sign)} {_range(estimate, places, sign)}".strip()


def _p_value(p: float | None) -> str:
    return "<0.0001" if p is not None and p < 0.0001 else _number(p, 4)
