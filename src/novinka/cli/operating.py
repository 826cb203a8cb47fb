"""Commands that keep a store safe."""

from pathlib import Path
from typing import Annotated

import typer

from novinka.cli.context import AsJson, opened, opened_at

commands = typer.Typer()

Store = Annotated[str, typer.Argument(help="A path or a postgresql:// URL.")]


@commands.command()
def backup(context: typer.Context, file: Path, as_json: AsJson = False) -> None:
    """Save the store to a new SQLite file, even while it is being served. `copy` restores it."""
    from novinka.cli.output import counted, counting, report

    with opened(context) as engine, counting("Copying rows") as progress:
        rows = engine.backup(file, progress=progress)
    report({"rows": rows}, f"Saved {counted(rows, 'row')} in {file}", as_json)


@commands.command()
def copy(source: Store, target: Store, as_json: AsJson = False) -> None:
    """Copy a store or a backup into an empty store, between SQLite and PostgreSQL too."""
    from novinka.cli.output import counted, counting, report

    with opened_at(source, create=False) as engine, counting("Copying rows") as progress:
        rows = engine.copy_to(target, progress=progress)
    report({"rows": rows}, f"Copied {counted(rows, 'row')}.", as_json)


@commands.command()
def check(context: typer.Context, as_json: AsJson = False) -> None:
    """Verify the store, and rebuild its derived state from the log."""
    from novinka.cli.output import counted, counting, report

    with opened(context) as engine, counting("Reading the whole log"):
        found = engine.check()
    contents = f"{counted(found.articles, 'article')}, {counted(found.readers, 'reader')}"
    report(found, f"The store is sound: {contents}.", as_json)
