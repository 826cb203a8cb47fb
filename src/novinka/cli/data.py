"""Commands that move data in and out of the store."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from novinka.cli.context import AsJson, opened, settings
from novinka.cli.rows import DateOrder, FileRows, Map, Timezone

commands = typer.Typer()

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files to read; - is standard input.")]


@commands.command("import")
def import_articles(
    context: typer.Context,
    files: Files,
    mapping: Map = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    as_json: AsJson = False,
) -> None:
    """Add articles from JSON Lines, JSON, CSV, TSV or Parquet files, saved feeds, or a folder of text or HTML."""
    from novinka.formats import read_articles

    rows = FileRows(read_articles, files, mapping, date_order, timezone)
    with opened(context, create=True) as engine:
        rows.report("Articles", engine.add_articles(rows), as_json)


@commands.command()
def record(
    context: typer.Context,
    files: Files,
    mapping: Map = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    as_json: AsJson = False,
) -> None:
    """Add what readers did, such as a click log, from files."""
    from novinka.formats import read_events

    rows = FileRows(read_events, files, mapping, date_order, timezone)
    with opened(context, create=True) as engine:
        rows.report("Events", engine.record(rows), as_json)


@commands.command()
def export(
    context: typer.Context,
    what: Literal["articles", "events", "feeds"],
    revisions: Annotated[bool, typer.Option("--revisions", help="Articles: their earlier forms too.")] = False,
) -> None:
    """Write all articles or events to standard output, as JSON Lines; or the feeds, as OPML."""
    from novinka.formats import write_lines
    from novinka.formats.opml import write_opml

    with opened(context) as engine:
        if what == "feeds":
            write_opml(engine.feeds(), sys.stdout.buffer)
            return
        records = engine.export_articles(revisions=revisions) if what == "articles" else engine.export_events()
        write_lines(records, sys.stdout.buffer)


@commands.command()
def maintain(context: typer.Context) -> None:
    """Do the background work that is due."""
    chosen = settings(context)
    with opened(context) as engine:
        engine.maintain(keep_articles=chosen.keep_articles, keep_events=chosen.keep_events)
