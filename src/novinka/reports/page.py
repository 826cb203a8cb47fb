"""What every report is made with.

render("mine.html", title="...", sizes=chart([{"type": "bar", "x": [label(name)], "y": [3]}]))

{% extends "base.html" %}{% from "parts.html" import figure %}
{% block content %}{{ figure(sizes, "Sizes", "What the chart shows.") }}{% endblock %}
"""

import html
import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from novinka.errors import InputError

Chart: TypeAlias = dict[str, Any]

# A chart's colours may name the variables of assets/report.css, and then follow the light or dark theme.
SERIES = [f"var(--series-{number})" for number in range(1, 9)]
SCALE = [[0, "var(--scale-low)"], [0.5, "var(--scale-middle)"], [1, "var(--scale-high)"]]


def chart(traces: Sequence[Mapping[str, Any]], **layout: Any) -> Chart:
    """A Plotly figure, in plain lists and dicts. A point whose `customdata` is "#id" leads to that part of the page."""
    return {"data": list(traces), "layout": {"height": 360, **layout}}


def label(text: str, width: int = 60) -> str:
    """Anyone's text, for a chart. Plotly reads tags and links in what it draws, so all such text comes through here."""
    return "<br>".join(html.escape(line, quote=False) for line in textwrap.wrap(text, width))


def render(template: str, *, title: str, **values: Any) -> str:
    return _environment().get_template(template).render(title=title, **values)


def save(page: str, path: Path) -> None:
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write the report to {path}: {error.strerror}") from None


def templates_of(package: str) -> Environment:
    """Its templates, in which all text is escaped unless it is Markup."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


@cache
def _environment() -> Environment:
    environment = templates_of(__package__)
    environment.globals["asset"] = _asset
    return environment


def _asset(package: str, path: str) -> Markup:
    return Markup(files(package).joinpath(path).read_text(encoding="utf-8"))
