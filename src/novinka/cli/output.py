"""Printing. Articles' text is never read as markup, and cannot send control codes to the terminal."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from novinka.model import Pick
from novinka.model.wording import counted as counted

T = TypeVar("T")

VERDICT_STYLES = {"new": "green", "update": "yellow", "repeat": "dim"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@cache
def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    """One line of anyone's text."""
    return Text(" ".join(_CONTROL.sub(" ", text).split()), style)


def show(content: RenderableType = "", indent: int = 0) -> None:
    console().print(Padding(content, (0, 0, 0, indent), expand=False) if indent else content)


def show_line(text: str, indent: int = 0, style: str = "") -> None:
    """Never wrapped, so that an id or a link can be copied."""
    console().print(Text(" " * indent) + plain(text, style), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(plain(message), soft_wrap=True)


def print_json(answer: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(answer)) + b"\n")


def report(answer: object, line: str, as_json: bool) -> None:
    """The outcome of a command that has one line to say."""
    if as_json:
        print_json(answer)
    else:
        show_line(line)


def when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def badge(verdict: str) -> Text:
    return Text(verdict.upper(), f"bold {VERDICT_STYLES[verdict]}")


def show_picks(picks: list[Pick], quotes: int = 2) -> None:
    for rank, pick in enumerate(picks, 1):
        verdict = [badge(pick.verdict)] if pick.verdict else []
        show(Text(" ").join([Text(f"{rank:>2}."), *verdict, plain(pick.title or pick.id, "bold")]))
        show_line(" · ".join(filter(None, (pick.source, when(pick.published), pick.id))), 4, "dim")
        show(plain(pick.reason, "italic"), 4)
        for sentence in pick.new_sentences[:quotes]:
            show(plain(f"“{sentence}”"), 4)
        show()


@contextmanager
def counting(label: str) -> Iterator[Callable[[int], None]]:
    """Show work going on, and its count so far, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with console(stderr=True).status(plain(label)) as status:
        yield lambda count: status.update(plain(f"{label}: {count:,}"))


def with_progress(items: Iterable[T], label: str) -> Iterator[T]:
    with counting(label) as progress:
        for count, item in enumerate(items, 1):
            if count % 1000 == 0:
                progress(count)
            yield item


def save_report(page: str, path: Path) -> None:
    from novinka.reports.page import save

    save(page, path)
    complain(f"The report is in {path}")
