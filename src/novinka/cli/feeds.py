"""Commands on the feeds that are followed."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from novinka.cli.context import AsJson, opened, settings
from novinka.errors import InputError

if TYPE_CHECKING:
    from novinka.engine import Engine
    from novinka.feeds import Poller
    from novinka.model.feed import Feed

commands = typer.Typer()
feeds = typer.Typer(help="Follow RSS, Atom and JSON feeds.", no_args_is_help=True)
commands.add_typer(feeds, name="feeds")

Named = Annotated[str, typer.Argument(metavar="FEED", help="Its id or address.")]
Folder = Annotated[str | None, typer.Option(help="The folder to keep it in.")]
Title = Annotated[str | None, typer.Option(help="A title in place of its own.")]
FullText = Annotated[bool | None, typer.Option("--full-text/--no-full-text", help="Fetch each article's web page.")]

_HEALTH_STYLES = {"new": "dim", "ok": "green", "paused": "yellow", "failing": "red"}


@feeds.command()
def add(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="A feed, or a web page that advertises one.")],
    folder: Folder = None,
    title: Title = None,
    full_text: FullText = None,
    as_json: AsJson = False,
) -> None:
    """Follow a feed, and fetch it now."""
    import asyncio

    with opened(context, create=True) as engine:
        adding = _poller(context, engine).add(url, folder=folder or "", title=title or "", full_text=full_text)
        _show(asyncio.run(adding), as_json)


@feeds.command("import")
def import_feeds(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="OPML", help="Another reader's export; - is standard input.")],
    fetch: Annotated[bool, typer.Option(help="Fetch the feeds now, or leave that to `serve`.")] = True,
    as_json: AsJson = False,
) -> None:
    """Follow the feeds in an OPML file, with their folders."""
    from novinka.cli.rows import Refusals
    from novinka.formats import BadRow
    from novinka.formats.opml import read_opml

    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as source:
            rows = list(read_opml(str(file), source))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    with Refusals() as refused:
        for row in rows:
            if isinstance(row, BadRow):
                refused.add(str(row))
    if not (wishes := [row for row in rows if not isinstance(row, BadRow)]):
        raise InputError(f"{file}: lists no feeds; each needs an <outline> with an http or https xmlUrl")
    with opened(context, create=True) as engine:
        before = {feed.id for feed in engine.feeds()}
        ids = set(engine.subscribe(reversed(wishes)))  # so that a feed in two folders ends up in the first
        counts = {"added": len(ids - before), "known": len(ids & before), "refused": refused.count}
        _refresh(context, engine, ids if fetch else set(), False, counts, as_json)


@feeds.command("list")
def list_feeds(context: typer.Context, as_json: AsJson = False) -> None:
    """Show each feed, and its health."""
    from novinka.cli.output import print_json, show

    with opened(context) as engine:
        followed = engine.feeds()
    if as_json:
        print_json([feed.shown() for feed in followed])
        return
    for feed in followed:
        _show(feed, as_json=False)
    if not followed:
        show("No feeds are followed. Start with `novinka feeds add URL` or `novinka feeds import OPML`.")


@feeds.command()
def edit(
    context: typer.Context,
    feed: Named,
    folder: Folder = None,
    title: Title = None,
    full_text: FullText = None,
    as_json: AsJson = False,
) -> None:
    """Change a feed's folder or title, or its use of full text."""
    with opened(context) as engine:
        _show(engine.edit_feed(feed, title=title, folder=folder, full_text=full_text), as_json)


@feeds.command()
def remove(context: typer.Context, feed: Named, as_json: AsJson = False) -> None:
    """Stop following a feed. Its articles stay."""
    from novinka.cli.output import print_json, show_line

    with opened(context) as engine:
        removed = engine.remove_feed(feed)
    if as_json:
        print_json(removed.shown())
    else:
        show_line(f"No longer following {removed.title}.")


@feeds.command()
def refresh(
    context: typer.Context,
    only: Annotated[list[str] | None, typer.Argument(metavar="[FEED]...", help="Only these, due or not.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Those that are not due, too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch the feeds that are due."""
    with opened(context) as engine:
        ids = {engine.feed(feed).id for feed in only} if only else None
        _refresh(context, engine, ids, force or bool(only), {}, as_json)


def _poller(context: typer.Context, engine: Engine) -> Poller:
    from novinka.feeds import Poller

    return Poller(engine, allow_hosts=settings(context).allow_hosts)


def _refresh(
    context: typer.Context, engine: Engine, only: set[int] | None, force: bool, counts: dict[str, int], as_json: bool
) -> None:
    """A feed that fails is no failure of the command: it is named, and tried again later."""
    import asyncio

    from novinka.cli.output import console, print_json, show
    from novinka.cli.rows import Refusals

    with console(stderr=True).status("Fetching feeds") as status:

        def progress(done: int, total: int) -> None:
            counts["fetched"] = total
            status.update(f"Fetching feeds: {done:,} of {total:,}")

        counts["fetched"] = 0
        added = asyncio.run(_poller(context, engine).refresh(force=force, only=only, progress=progress))
    unwell = [
        feed for feed in engine.feeds() if feed.health in ("failing", "paused") and (only is None or feed.id in only)
    ]
    with Refusals() as refused:
        for feed in unwell:
            refused.add(f"{feed.shown().url}: {feed.error}")
    counts["failing"] = len(unwell)
    if as_json:
        print_json(counts | {"new": added.new, "revised": added.revised})
    else:
        show("Feeds: " + (", ".join(f"{n:,} {name}" for name, n in counts.items() if n) or "none due (see --force)"))
        show(f"Articles: {added.new:,} new, {added.revised:,} revised")


def _show(feed: Feed, as_json: bool) -> None:
    from novinka.cli.output import counted, plain, print_json, show, show_line, when

    feed = feed.shown()
    if as_json:
        print_json(feed)
        return
    name = f"{feed.folder} / {feed.title}" if feed.folder else feed.title
    show(
        plain("").append(f"{feed.id:>4} ").append(f"{feed.health:<8}", _HEALTH_STYLES[feed.health])
        + plain(name, "bold")
    )
    notes = [
        counted(feed.articles, "article"),
        feed.full_text and "full text",
        feed.succeeded and f"last read {when(feed.succeeded)}",
        feed.due and f"next {when(feed.due)}",
    ]
    show_line(feed.url, 13, "dim")
    show_line(" · ".join(note for note in notes if note), 13, "dim")
    if feed.error:
        show_line(feed.error + (f" ({feed.failures} times in a row)" if feed.failures > 1 else ""), 13)
