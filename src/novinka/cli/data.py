"""Commands that move data in and out of the store."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from novinka.cli.context import AsJson, opened
from novinka.errors import InputError

commands = typer.Typer()

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files to read; - is standard input.")]
Map = Annotated[
    list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column. Repeatable.")
]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date like 01/02/2025.")]
Timezone = Annotated[
    str | None, typer.Option(help="The zone of times that name none, like Europe/Paris. Default: UTC.")
]


@commands.command("import")
def import_articles(
    context: typer.Context,
    files: Files,
    mapping: Map = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    as_json: AsJson = False,
) -> None:
    """Add articles from JSON Lines, JSON, CSV, TSV or Parquet files, or a folder of text or HTML."""
    from novinka.formats import read_articles

    rows = _Rows(read_articles, files, mapping, date_order, timezone)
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

    rows = _Rows(read_events, files, mapping, date_order, timezone)
    with opened(context, create=True) as engine:
        rows.report("Events", engine.record(rows), as_json)


@commands.command()
def export(
    context: typer.Context,
    what: Literal["articles", "events"],
    revisions: Annotated[bool, typer.Option("--revisions", help="Articles: their earlier forms too.")] = False,
) -> None:
    """Write all articles or events to standard output, as JSON Lines."""
    from novinka.formats import write_lines

    with opened(context) as engine:
        records = engine.export_articles(revisions=revisions) if what == "articles" else engine.export_events()
        write_lines(records, sys.stdout.buffer)


@commands.command()
def maintain(context: typer.Context) -> None:
    """Do the background work that is due."""
    with opened(context) as engine:
        engine.maintain()


class _Rows:
    """The good rows of some files. Each bad row, or unusable file, is reported on the way."""

    def __init__(
        self,
        read: Callable[..., Iterable[Any]],
        files: list[Path],
        mapping: list[str] | None,
        date_order: str | None,
        timezone: str | None,
    ) -> None:
        pairs = [pair.partition("=")[::2] for pair in mapping or []]
        if not all(field and column for field, column in pairs):
            raise InputError("--map takes FIELD=COLUMN, such as --map title=Heading")
        self._options = {"mapping": dict(pairs), "date_order": date_order, "timezone": timezone}
        self._read, self._files, self._refused = read, files, 0

    def __iter__(self) -> Iterator[Any]:
        from novinka.cli.output import with_progress
        from novinka.formats import BadRow

        for path in self._files:
            try:
                source = sys.stdin.buffer if str(path) == "-" else path
                for row in with_progress(self._read(source, **self._options), f"Reading {path}"):
                    if isinstance(row, BadRow):
                        self._refuse(f"{row.place}: {row.cause}")
                    else:
                        yield row
            except InputError as error:
                self._refuse(str(error))

    def _refuse(self, message: str) -> None:
        from novinka.cli.output import complain

        self._refused += 1
        complain(message)

    def report(self, subject: str, outcome: Any, as_json: bool) -> None:
        from msgspec.structs import asdict

        from novinka.cli.output import print_json, show

        counts = asdict(outcome) | {"refused": self._refused}
        if as_json:
            print_json(counts)
        else:
            show(f"{subject}: " + ", ".join(f"{n:,} {name}" for name, n in counts.items() if n or name == "new"))
        raise typer.Exit(1 if self._refused else 0)
