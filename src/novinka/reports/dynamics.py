"""The report on how the news changed from day to day."""

from collections import Counter, defaultdict
from datetime import date
from math import ceil, sqrt
from textwrap import shorten
from typing import Any

from novinka.model.topics import Day, DayTopic, Dynamics, Storyline
from novinka.reports import page
from novinka.reports.page import SCALE, SERIES, Chart, chart, label

NAMED = 30  # storylines: those labelled in the graph, and the rows of the heat map
LABELS_ACROSS = 5.5  # how many labels fit in the graph's width
ROW, LONE_ROW = 17, 0.55  # pixels; and a lone topic's share of that


def render(found: Dynamics) -> str:
    by_day = defaultdict[date, list[DayTopic]](list)
    for topic in sorted(found.topics, key=lambda topic: -topic.size):
        by_day[topic.date].append(topic)
    return page.render(
        "dynamics.html",
        title="How the news changed",
        found=found,
        findings=findings(found),
        by_day=by_day,
        graph=_graph(found),
        heat_map=_heat_map(found),
        over_time=_over_time(found),
        against_size=_against_size(found),
    )


def findings(found: Dynamics) -> list[tuple[str, str, str]]:
    """Each as a value, a name and a note."""
    rows = (
        (found.lone_topic_share, ".0%", "Topics that stand alone", "They join no storyline."),
        (found.falling_link_share, ".0%", "Links on which novelty falls", "From a topic to its next day's."),
        (found.peak_position, ".2f", "Where novelty peaks", "On average: 0 is a storyline's start, 1 its end."),
        (found.novelty_size_correlation, "+.2f", "Correlation of novelty with size", "Over all storylines' days."),
    )
    return [("–" if value is None else format(value, style), name, note) for value, style, name, note in rows]


def _graph(found: Dynamics) -> Chart:
    rows, corners = _rows(found)
    x: list[str | None] = []
    y: list[float | None] = []
    for link in found.links:
        x += [str(found.topics[link.older].date), str(found.topics[link.newer].date), None]
        y += [rows[link.older], rows[link.newer], None]
    lines = {"x": x, "y": y, "mode": "lines", "line": {"color": "var(--line)", "width": 1.2}, "hoverinfo": "skip"}

    def dots(topics: list[DayTopic], **marker: Any) -> dict[str, Any]:
        sizes = [7 if topic.storyline is None else min(7 + 2 * sqrt(topic.size), 22) for topic in topics]
        return {
            "x": [str(topic.date) for topic in topics],
            "y": [rows[topic.id] for topic in topics],
            "mode": "markers",
            "marker": {"size": sizes, "opacity": 1, "line": {"color": "var(--line)", "width": 0.7}, **marker},
            "text": [_hover(topic, topic) for topic in topics],
            "hoverinfo": "text",
            "customdata": [f"#day-{t.date}" if t.storyline is None else f"#storyline-{t.storyline}" for t in topics],
        }

    valued = [topic for topic in found.topics if topic.novelty is not None]
    novelty = [topic.novelty or 0 for topic in valued]
    ordered = sorted(novelty) or [0]
    span = {"cmin": ordered[0], "cmax": ordered[int(0.98 * len(ordered))]}  # so that an outlier does not pale the rest
    coloured = dots(valued, color=novelty, colorscale=SCALE, colorbar=_colour_bar("Novelty"), **span)
    hollow = dots([topic for topic in found.topics if topic.novelty is None], color="var(--paper)")
    names = [
        {"x": str(found.days[left].date), "y": top, "text": label(shorten(s.label, 32, placeholder="…")), "xshift": -7}
        | {"showarrow": False, "xanchor": "left", "font": {"size": 11}}
        for s, (left, top) in zip(found.storylines[:NAMED], corners, strict=False)
    ]
    depth = max(rows.values(), default=0) + 1
    return chart(
        [lines, hollow, coloured],
        height=max(ROW * depth + 60, 280),
        showlegend=False,
        annotations=names,
        xaxis=_days_axis(found) | {"side": "top"},
        yaxis={"visible": False, "range": [depth, -1], "fixedrange": True},
    )


def _rows(found: Dynamics) -> tuple[dict[int, float], list[tuple[int, int]]]:
    """Each topic's row, and each label's day and row. Storylines go as high as there is room; lone topics go below."""
    rows, corners = dict[int, float](), list[tuple[int, int]]()
    taken = [set[int]() for _ in found.days]
    for storyline in found.storylines:
        is_named, topics = storyline.id < NAMED, [found.topics[topic] for topic in storyline.topics]
        first = (storyline.days[0].date - found.start).days
        width = max(len(storyline.days), is_named * ceil(len(taken) / LABELS_ACROSS))
        left = min(first, len(taken) - width)
        days = taken[left : left + width]
        height, busy = max(Counter(topic.date for topic in topics).values()) + 2 * is_named, set[int]().union(*days)
        top = next(row for row in range(max(busy, default=0) + 2) if busy.isdisjoint(range(row, row + height)))
        for day in days:
            day.update(range(top, top + height))
        rows |= _stacked(topics, top + 1.1 * is_named, 1)
        corners.append((left, top))
    lone = [topic for topic in found.topics if topic.storyline is None]
    return rows | _stacked(lone, max(rows.values(), default=-2) + 2, LONE_ROW), corners


def _stacked(topics: list[DayTopic], top: float, step: float) -> dict[int, float]:
    rows, above = {}, Counter[date]()
    for topic in sorted(topics, key=lambda topic: -topic.size):
        rows[topic.id] = top + step * above[topic.date]
        above[topic.date] += 1
    return rows


def _heat_map(found: Dynamics) -> Chart:
    storylines = sorted(found.storylines[:NAMED], key=lambda storyline: storyline.days[0].date)
    cells = [
        (s, [own.get(day.date) for day in found.days]) for s in storylines for own in [{d.date: d for d in s.days}]
    ]
    heat = {
        "type": "heatmap",
        "x": [str(day.date) for day in found.days],
        "z": [[day and day.size for day in days] for _, days in cells],
        "text": [[day and _hover(storyline, day) for day in days] for storyline, days in cells],
        "customdata": [[f"#storyline-{storyline.id}"] * len(days) for storyline, days in cells],
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": SCALE,
        "colorbar": _colour_bar("Articles"),
        "xgap": 1,
        "ygap": 2,
    }
    names = [label(shorten(storyline.label, 40, placeholder="…")) for storyline in storylines]
    return chart(
        [heat],
        height=max(21 * len(names) + 60, 240),
        xaxis=_days_axis(found) | {"side": "top"},
        yaxis={"tickvals": list(range(len(names))), "ticktext": names, "autorange": "reversed", "showgrid": False},
    )


def _over_time(found: Dynamics) -> Chart:
    x = [str(day.date) for day in found.days]
    sizes = {
        "type": "bar",
        "name": "Articles",
        "y": [day.size for day in found.days],
        "marker": {"color": "var(--line)"},
    }
    novelty = {"name": "Novelty", "y": [day.novelty for day in found.days], "line": {"color": SERIES[0]}, "yaxis": "y2"}
    return chart(
        [{"x": x, "opacity": 0.55, **sizes}, {"x": x, "mode": "lines+markers", **novelty}],
        hovermode="x unified",
        xaxis=_days_axis(found) | {"showgrid": False},
        yaxis={"title": {"text": "Articles"}},
        yaxis2={"title": {"text": "Novelty"}, "overlaying": "y", "side": "right", "rangemode": "tozero"}
        | {"showgrid": False, "tickmode": "auto", "hoverformat": ".3f"},
    )


def _against_size(found: Dynamics) -> Chart:
    points = [(s, day) for s in found.storylines for day in s.days if day.novelty is not None]
    dots = {
        "x": [day.size for _, day in points],
        "y": [day.novelty for _, day in points],
        "mode": "markers",
        "marker": {"color": SERIES[1], "size": 8, "opacity": 0.7},
        "text": [_hover(*point) for point in points],
        "hoverinfo": "text",
        "customdata": [f"#storyline-{storyline.id}" for storyline, _ in points],
    }
    x, y = ({"title": {"text": name}, "rangemode": "tozero"} for name in ("Articles that day", "Novelty"))
    return chart([dots], xaxis=x, yaxis=y)


def _hover(named: Storyline | DayTopic, day: Day | DayTopic) -> str:
    novelty = "" if day.novelty is None else f" · novelty {day.novelty:.3f}"
    return f"<b>{label(named.label)}</b><br>{label(named.headline[:200])}<br>{day.date} · size {day.size}{novelty}"


def _days_axis(found: Dynamics) -> dict[str, Any]:
    day, epoch = 86_400_000, date(1970, 1, 1)
    span = [((found.start - epoch).days - 0.7) * day, ((found.end - epoch).days + 0.7) * day]
    return {"type": "date", "range": span, "dtick": ceil(len(found.days) / 12) * day, "tickformat": "%-d %b"}


def _colour_bar(title: str) -> dict[str, Any]:
    size = {"thickness": 10, "len": 200, "lenmode": "pixels"}
    return {"title": {"text": title}, "outlinewidth": 0, "y": 1, "yanchor": "top", **size}
