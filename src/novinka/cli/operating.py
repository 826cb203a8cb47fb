"""Commands that keep a store safe."""

from pathlib import Path
from typing import Annotated

import typer

from novinka.cli.context import AsJson, opened, opened_at, settings
from novinka.errors import InputError

commands = typer.Typer()

Store = Annotated[str, typer.Argument(help="A path or a postgresql:// URL.")]
Days = Annotated[float | None, typer.Option(metavar="DAYS", help="Default: the setting, or else for ever.")]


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
def prune(
    context: typer.Context,
    keep_articles: Days = None,
    keep_events: Days = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would go.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove old articles and events for good. Starred articles stay, and so do mutes and what was read."""
    from novinka.cli.output import counted, counting, report

    chosen = settings(context, keep_articles=keep_articles, keep_events=keep_events)
    if not (chosen.keep_articles or chosen.keep_events):
        raise InputError("say how many days to keep: give --keep-articles or --keep-events, or set them")
    with opened(context) as engine, counting("Counting" if dry_run else "Removing") as progress:
        pruned = engine.prune(
            keep_articles=chosen.keep_articles, keep_events=chosen.keep_events, dry_run=dry_run, progress=progress
        )
    counts = {"article": pruned.articles, "event": pruned.events, "served list": pruned.lists}
    line = ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "nothing"
    if pruned.clicks:
        line += f"; {'would reduce' if dry_run else 'reduced'} {counted(pruned.clicks, 'click')} to read marks"
    report(pruned, f"{'Would remove' if dry_run else 'Removed'} {line}.", as_json)


@commands.command()
def check(context: typer.Context, as_json: AsJson = False) -> None:
    """Verify the store, and rebuild its derived state from the log."""
    from novinka.cli.output import counted, counting, report

    with opened(context) as engine, counting("Reading the whole log"):
        found = engine.check()
    contents = f"{counted(found.articles, 'article')}, {counted(found.readers, 'reader')}"
    report(found, f"The store is sound: {contents}.", as_json)
