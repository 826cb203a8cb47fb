"""The reports on readers' interests: the whole log's, and one reader's."""

from math import ceil
from typing import Any

from novinka.model.interests import Interests, ReaderInterests, Region
from novinka.reports import page
from novinka.reports.page import SERIES, Chart, chart, label

SUBJECTS = 15  # in a reader's charts
ACROSS = 3  # regions side by side
_LEGEND = {"showlegend": True, "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}}


def of_log(found: Interests) -> str:
    everyone, regions = found.regions[:1], found.regions[1:]
    compared = [region for region in regions if region.to_own is not None and region.to_others is not None]
    return page.render(
        "interests.html",
        title="What readers are interested in",
        found=found,
        compared=compared,
        following=sum(region.to_own < region.to_others for region in compared),  # type: ignore[operator]
        drift=_drift(found),
        trend=_trends(found, everyone),
        regional=_trends(found, regions),
        distances=_bars(
            [region.name for region in compared],
            {"Their own region": [r.to_own for r in compared], "Other regions": [r.to_others for r in compared]},
            title={"text": "Mean d1"},
            hoverformat=".3f",
        ),
    )


def of_reader(found: ReaderInterests) -> str:
    shown = found.interests[:SUBJECTS]
    names = [interest.subject for interest in shown]
    shares = {
        "This reader so far": [interest.share for interest in shown],
        "The public now": [interest.public for interest in shown],
        "This reader next": [interest.predicted for interest in shown],
    }
    return page.render(
        "profile.html",
        title=f"What {found.reader} is interested in",
        found=found,
        shares=_bars(names, shares, tickformat=".0%", hoverformat=".1%"),
        lifts=_bars(names, {"Lift": [interest.lift for interest in shown]}, hoverformat=".2f"),
    )


def _drift(found: Interests) -> Chart:
    apart = [drift.periods * found.days for drift in found.drift]
    lines = {"d1": [drift.d1 for drift in found.drift], "d∞": [drift.d_infinity for drift in found.drift]}
    traces = [
        {"x": apart, "y": values, "name": name, "mode": "lines+markers", "line": {"color": colour}}
        | {"text": [f"{drift.pairs:,} pairs" for drift in found.drift]}
        for (name, values), colour in zip(lines.items(), SERIES, strict=False)
    ]
    y_axis = {"title": {"text": "Distance"}, "rangemode": "tozero", "hoverformat": ".3f"}
    return chart(traces, xaxis={"title": {"text": "Days apart"}}, yaxis=y_axis, **_LEGEND)


def _trends(found: Interests, regions: list[Region]) -> Chart:
    """A panel for each region, all on one scale."""
    traces, layout, titles = [], dict[str, Any](), []
    for i, region in enumerate(regions):
        axis = str(i + 1) if i else ""
        for subject, shares, colour in zip(found.subjects, region.shares, SERIES, strict=False):
            traces.append({
                "x": list(map(str, found.periods)), "y": shares, "xaxis": f"x{axis}", "yaxis": f"y{axis}",
                "name": _name(subject), "legendgroup": _name(subject), "showlegend": not i, "line": {"color": colour},
                "mode": "lines" if len(shares) > 1 else "markers",
            })  # fmt: skip
        layout[f"xaxis{axis}"] = {"type": "date", "tickformat": "%e %b", "nticks": 4 if len(regions) > 1 else 10}
        layout[f"yaxis{axis}"] = {"tickformat": ".0%", "rangemode": "tozero", **({"matches": "y"} if i else {})}
        place = {"xref": f"x{axis} domain", "yref": f"y{axis} domain", "x": 0, "y": 1, "yanchor": "top"}
        titles.append({"text": f"<b>{label(region.name)}</b>", "showarrow": False, **place})
    rows = max(ceil(len(regions) / ACROSS), 1)
    if len(regions) > 1:
        layout["grid"] = {"rows": rows, "columns": min(len(regions), ACROSS), "pattern": "independent", "ygap": 0.2}
    return chart(traces, height=140 + 220 * rows, annotations=titles, **layout, **_LEGEND)


def _bars(names: list[str], series: dict[str, list[Any]], **x_axis: Any) -> Chart:
    rows = list(range(len(names)))
    traces = [
        {"type": "bar", "orientation": "h", "x": values, "y": rows, "name": name, "marker": {"color": colour}}
        for (name, values), colour in zip(series.items(), SERIES, strict=False)
    ]
    y_axis = {"tickvals": rows, "ticktext": list(map(_name, names)), "autorange": "reversed", "showgrid": False}
    height = 120 + len(names) * (12 + 10 * len(series))
    return chart(traces, height=height, xaxis=x_axis, yaxis=y_axis, **(_LEGEND if len(series) > 1 else {}))


def _name(text: str) -> str:
    return label(text[:60], 30) or "(none)"
