"""The pages on runs, a replay and readers' behaviour: the tables of `findings`, with charts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from novinka.metrics import Estimate
from novinka.reports import findings, page
from novinka.reports.page import SERIES, Chart, chart, label

if TYPE_CHECKING:
    from novinka.evaluation.behaviour import Behaviour
    from novinka.evaluation.replay import Replay
    from novinka.metrics.comparison import Score

CURVES = {
    "C": "The chance of going on from each rank, for those who reach it.",
    "W": "Each rank's share of attention.",
    "L": "The chance that each rank is the last one seen.",
}
DASHES = ("solid", "dash", "dot", "dashdot")
METRICS_DRAWN = 4


def of_runs(scores: Mapping[str, Mapping[str, Score]]) -> str:
    means = {run: {name: score.mean for name, score in by_measure.items()} for run, by_measure in scores.items()}
    first = next(iter(scores.values()))
    figures = [(_bars(means), "Means", "With 95% intervals.")]
    for letter, caption in CURVES.items():
        lines = [
            _line(f"{name}, {run}" if len(scores) > 1 else name, score.curves[letter], colour, DASHES[style % 4])
            for style, (run, by_measure) in enumerate(scores.items())
            for colour, (name, score) in enumerate(item for item in by_measure.items() if item[1].curves)
            if not style or not np.allclose(score.curves["W"], first[name].curves["W"])  # a static model is drawn once
        ]
        if lines:
            figures.append((_by_rank(lines, letter), letter, f"{caption} Averaged over the queries."))
    return _page(findings.of_runs(scores), figures)


def of_replay(found: Replay) -> str:
    methods, figures = found.groups["all"].methods, []
    for measure in next(iter(methods.values())).scores:
        bars = {
            method: {
                findings.GROUPS[name]: group.methods[method].scores[measure] for name, group in found.groups.items()
            }
            for method in methods
        }
        if any(estimate.value > 0 for row in bars.values() for estimate in row.values()):
            figures.append((_bars(bars), measure, "A known reader had clicked before; a new one had not."))
    return _page(findings.of_replay(found), figures)


def of_behaviour(found: Behaviour) -> str:
    seen = _line("Our readers", [estimate.value for estimate in found.continuation], 0, "solid")
    seen |= {"mode": "markers", "marker": {"size": 9, "color": SERIES[0]}, "error_y": _errors(found.continuation)}
    fits = [_line(fit.name, fit.continuation, i, "solid") for i, fit in enumerate(found.metrics[:METRICS_DRAWN], 1)]
    caption = "Dots are the log's own, with 95% intervals. Lines are the metrics that fit best."
    return _page(findings.of_behaviour(found), [(_by_rank([seen, *fits], "C"), "Going on from each rank", caption)], 1)


def _page(found: findings.Findings, figures: list[tuple[Chart, str, str]], tables_above: int | None = None) -> str:
    above = tables_above or len(found.tables)
    return page.render("evaluation.html", title=found.title, found=found, figures=figures, tables_above=above)


def _line(name: str, values: Sequence[float], colour: int, dash: str) -> dict[str, Any]:
    line = {"color": SERIES[colour % len(SERIES)], "dash": dash}
    return {
        "name": label(name),
        "x": list(range(1, len(values) + 1)),
        "y": _plain(values),
        "mode": "lines",
        "line": line,
    }


def _by_rank(lines: Sequence[dict[str, Any]], letter: str) -> Chart:
    y = {"title": {"text": f"{letter}(i)"}, "rangemode": "tozero"}
    return chart(lines, xaxis={"title": {"text": "Rank i"}, "dtick": 1}, yaxis=y, showlegend=True)


def _bars(series: Mapping[str, Mapping[str, Estimate]]) -> Chart:
    traces = [
        {
            "type": "bar",
            "name": label(name),
            "x": list(map(label, row)),
            "y": _plain([estimate.value for estimate in row.values()]),
            "error_y": _errors(list(row.values())),
        }
        for name, row in series.items()
    ]
    return chart(traces, height=300, showlegend=True, xaxis={"type": "category"})


def _errors(estimates: Sequence[Estimate]) -> dict[str, Any]:
    above, below = _plain([e.high - e.value for e in estimates]), _plain([e.value - e.low for e in estimates])
    return {"array": above, "arrayminus": below, "symmetric": False, "color": "var(--faint)", "thickness": 1}


def _plain(values: Sequence[float]) -> list[float | None]:
    """JSON has no NaN."""
    return [value if value == value else None for value in values]
