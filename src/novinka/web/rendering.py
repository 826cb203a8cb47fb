"""Templates, and what they may call. All text is escaped unless it is Markup."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import xxhash
from jinja2 import Environment

from novinka.model.feed import without_login
from novinka.model.wording import counted
from novinka.reports.page import templates_of

ASSETS = Path(__file__).parent / "assets"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def compile_templates() -> None:
    """So that no first request waits for it."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def address(page: str, /, **query: object) -> str:
    """Empty values are left out."""
    given = urlencode({name: value for name, value in query.items() if value}, errors="replace")
    return f"{page}?{given}" if given else page


def ago(time: datetime) -> str:
    now = datetime.now(UTC)
    minutes = int((now - time).total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    if minutes < 24 * 60:
        return f"{minutes // 60} h ago"
    if minutes < 7 * 24 * 60:
        return f"{counted(minutes // (24 * 60), 'day')} ago"
    return f"{time.day} {time:%b}" + ("" if time.year == now.year else f" {time.year}")


def web_link(url: str) -> str:
    """The address if it is a web page's, and otherwise nothing."""
    return without_login(url) if url.lower().startswith(("http://", "https://")) else ""


@cache
def _asset(name: str) -> str:
    return f"assets/{name}?v={xxhash.xxh32_hexdigest((ASSETS / name).read_bytes())}"


@cache
def _environment() -> Environment:
    environment = templates_of(__package__)
    environment.globals.update(address=address, asset=_asset, now=lambda: datetime.now(UTC))
    environment.filters.update(ago=ago, counted=counted, web_link=web_link, without_login=without_login)
    return environment
