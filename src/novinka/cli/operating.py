"""Commands that keep a store safe."""

from pathlib import Path
from typing import Annotated

import typer

from novinka.cli.context import AsJson, opened, opened_at

commands = typer.Typer()

Store = Annotated[str, typer.Argument(help="A path or a postgresql:// URL.")]


@commands.command()
def backup(context: typer.Context, file: Path) -> None:
    """Save the store to a new SQLite file, even while it is being served. `copy` restores it."""
    from novinka.cli.output import counted, counting, show_line

    with opened(context) as engine, counting("Copying rows") as progress:
        rows = engine.backup(file, progress=progress)
    show_line(f"Saved {counted(rows, 'row')} in {file}")


@commands.command()
def copy(source: Store, target: Store) -> None:
    """Copy a store or a backup into an empty store, between SQLite and PostgreSQL too."""
    from novinka.cli.output import counted, counting, show_line

    with opened_at(source, create=False) as engine, counting("Copying rows") as progress:
        rows = engine.copy_to(target, progress=progress)
    show_line(f"Copied {counted(rows, 'row')}.")


@commands.command()
def check(context: typer.Context, as_json: AsJson = False) -> None:
    """Verify the store, and rebuild its derived state from the log."""
    from novinka.cli.output import counted, counting, print_json, show_line

    with opened(context) as engine, counting("Reading the whole log"):
        found = engine.check()
    if as_json:
        print_json(found)
    else:
        show_line(f"The store is sound: {counted(found.articles, 'article')}, {counted(found.readers, 'reader')}.")
