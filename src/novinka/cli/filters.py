"""The options that narrow one command, named as in the HTTP API."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from novinka.engine import Engine

Sources = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this source. Repeatable.")]
Categories = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this category. Repeatable.")]
Languages = Annotated[list[str] | None, typer.Option(metavar="CODE", help="Only this language. Repeatable.")]
MaxAge = Annotated[float | None, typer.Option(metavar="HOURS", help="Only articles of the last so many hours.")]


def narrowed(engine: Engine, source: Sources, category: Categories, language: Languages, max_age: MaxAge) -> Engine:
    return engine.within(sources=source or (), categories=category or (), languages=language or (), max_age=max_age)
