"""Commands that say what there is to read."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from novinka.cli.context import AsJson, Limit, Reader, opened
from novinka.cli.filters import Categories, Languages, MaxAge, Sources, narrowed

if TYPE_CHECKING:
    from novinka.model import Pick

commands = typer.Typer()

PUBLISHED = "topic-rank, topic-pairs, jensen-shannon, idf or cosine"

ArticleId = Annotated[str, typer.Argument(metavar="ARTICLE", help="An article's id.")]


@commands.command()
def stories(
    context: typer.Context,
    limit: Limit = 10,
    days: Annotated[float, typer.Option(help="How far back from the newest article; 0 for all time.")] = 3,
    source: Sources = None,
    category: Categories = None,
    language: Languages = None,
    max_age: MaxAge = None,
    as_json: AsJson = False,
) -> None:
    """List the biggest recent stories, with their outlets."""
    from rich.text import Text

    from novinka.cli import output

    with opened(context) as whole:
        engine = narrowed(whole, source, category, language, max_age)
        found = engine.stories(limit=limit, days=days or None)
    if as_json:
        return output.print_json(found)
    for rank, story in enumerate(found, 1):
        output.show(Text(f"{rank:>2}. ") + output.plain(story.title or story.articles[0], "bold"))
        size = output.counted(len(story.articles), "article")
        output.show(output.plain(f"{size} from {', '.join(story.sources)}" if story.sources else size), 4)
        output.show_line(f"latest: {output.when(story.updated)} · {story.articles[-1]}", 4, "dim")
        output.show()
    if not found:
        output.show("No stories yet: `novinka import` adds articles.")
    return None


@commands.command("next")
def read_next(
    context: typer.Context,
    article: ArticleId,
    reader: Reader = None,
    limit: Limit = 10,
    method: Annotated[str, typer.Option(help=f"auto, more-like-this, {PUBLISHED}.")] = "auto",
    candidates: Annotated[str | None, typer.Option(help="From topic-pairs, spreading-activation or stories.")] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Show every method side by side.")] = False,
    source: Sources = None,
    category: Categories = None,
    language: Languages = None,
    max_age: MaxAge = None,
    as_json: AsJson = False,
) -> None:
    """Suggest what to read after an article: related, and not a repeat."""
    from novinka.cli import output
    from novinka.ranking.by_novelty import NEXT_METHODS

    with opened(context) as whole:
        engine = narrowed(whole, source, category, language, max_age)
        picks = {
            name: engine.read_next(article, reader=reader, limit=limit, method=name, candidates=candidates)
            for name in dict.fromkeys((method, *NEXT_METHODS) if compare else (method,))
        }
    if as_json:
        output.print_json(picks if compare else picks[method])
    elif not any(picks.values()):
        output.show("Nothing related adds to what has been read.")
    elif compare:
        _show_side_by_side(picks)
    else:
        output.show_picks(picks[method])


def _show_side_by_side(picks: dict[str, list[Pick]]) -> None:
    """A row for each article, and a column for each method, with the place that it gives the article."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from novinka.cli import output

    places = [{pick.id: place for place, pick in enumerate(found, 1)} for found in picks.values()]
    table = Table("Article", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, padding=0)
    for method in picks:
        table.add_column(method.replace("-", "-\n"), justify="right", no_wrap=True)
    for pick in {pick.id: pick for found in picks.values() for pick in found}.values():
        title = Text(" ").join([output.badge(pick.verdict or "new"), output.plain(pick.title or pick.id)])
        table.add_row(title, *(str(column.get(pick.id, "·")) for column in places))
    output.show(table)


@commands.command()
def catch_up(
    context: typer.Context,
    article: ArticleId,
    reader: Reader = None,
    words: Annotated[int, typer.Option(help="The most words to quote.")] = 150,
    source: Sources = None,
    category: Categories = None,
    language: Languages = None,
    max_age: MaxAge = None,
    as_json: AsJson = False,
) -> None:
    """Quote what a reader has missed on an article's subject."""
    from novinka.cli import output

    with opened(context) as whole:
        engine = narrowed(whole, source, category, language, max_age)
        quotes = engine.catch_up(article, reader=reader, words=words)
    if as_json:
        return output.print_json(quotes)
    for quote in quotes:
        output.show(output.plain(f"“{quote.text}”"))
        origin = (quote.source, output.when(quote.published) if quote.published else "", quote.article)
        output.show_line(" · ".join(filter(None, origin)), 4, "dim")
        output.show()
    if not quotes:
        output.show("Nothing has been missed on this subject.")
    return None


@commands.command()
def novelty(
    context: typer.Context,
    article: ArticleId,
    reader: Reader = None,
    read: Annotated[list[str] | None, typer.Option(metavar="ARTICLE", help="One that was read. Repeatable.")] = None,
    method: Annotated[str, typer.Option(help=f"auto, {PUBLISHED}.")] = "auto",
    as_json: AsJson = False,
) -> None:
    """Say what an article adds to what was read."""
    from rich.text import Text

    from novinka.cli import output

    with opened(context) as engine:
        found = engine.novelty(article, read=read, reader=reader, method=method)
    if as_json:
        return output.print_json(found)
    output.show(output.badge(found.verdict) + Text(f" (novelty {found.score:.2f})", "not bold default"))
    for sentence in found.new_sentences:
        output.show(output.plain(f"“{sentence}”"), 4)
    return None
