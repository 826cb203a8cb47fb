"""Commands on what readers like."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from novinka.cli.context import AsJson, ForReader, ForReaderOption, Limit, one_reader, opened
from novinka.cli.filters import Categories, Languages, MaxAge, Sources, narrowed

if TYPE_CHECKING:
    from novinka.model import Pick
    from novinka.model.interests import Interests, ReaderInterests

commands = typer.Typer()

ReaderId = Annotated[str, typer.Argument(metavar="READER", help="A reader's id.")]
Method = Annotated[
    str, typer.Option(help="auto, interest, covisit, minhash, plsi, cf, interest-cf, latest or popular.")
]
Region = Annotated[str | None, typer.Option(help="Instead of the last one that the reader's events named.")]
HalfLife = Annotated[float | None, typer.Option(metavar="DAYS", help="Let old interests fade. Default: never.")]

LISTED = 15  # of a reader's subjects


@commands.command()
def recommend(
    context: typer.Context,
    reader: ForReader = None,
    reader_option: ForReaderOption = None,
    limit: Limit = 10,
    method: Method = "auto",
    region: Region = None,
    half_life: HalfLife = None,
    source: Sources = None,
    category: Categories = None,
    language: Languages = None,
    max_age: MaxAge = None,
    as_json: AsJson = False,
) -> None:
    """Suggest articles for a reader: one per story, and no repeats."""
    reader = one_reader(reader, reader_option)
    with opened(context) as whole:
        engine = narrowed(whole, source, category, language, max_age)
        picks = engine.recommend(reader, limit=limit, method=method, region=region, half_life=half_life)
    _show_picks(picks, as_json, "Nothing left to read: `novinka import` adds articles." if limit else "")


@commands.command()
def rank(
    context: typer.Context,
    reader: ReaderId,
    articles: Annotated[list[str], typer.Argument(metavar="ARTICLE...", help="The ids to put in order.")],
    method: Method = "auto",
    region: Region = None,
    half_life: HalfLife = None,
    as_json: AsJson = False,
) -> None:
    """Put these articles in order for a reader, best first."""
    from novinka.cli import output

    with opened(context) as engine:
        picks = engine.rank(reader, articles, method=method, region=region, half_life=half_life)
    ranked = {pick.id for pick in picks}
    if missing := [id for id in articles if id.strip() not in ranked]:
        output.complain(f"Left out, as unknown or withdrawn: {', '.join(missing)}")
    _show_picks(picks, as_json, "")


@commands.command()
def interests(
    context: typer.Context,
    reader: Annotated[str | None, typer.Option(help="Show this reader's profile against the public's.")] = None,
    days: Annotated[int | None, typer.Option(help="In a period. Default: 30, 7 or 1, by the log's length.")] = None,
    least: Annotated[int, typer.Option(help="Clicks in a period, for a reader to be compared.")] = 10,
    half_life: HalfLife = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write charts that open offline.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how interests drift, how regions differ, and how closely readers follow their region."""
    from novinka.cli import output
    from novinka.model.interests import ReaderInterests

    found: Interests | ReaderInterests
    with opened(context) as engine, output.console(stderr=True).status("Reading the clicks"):
        found = (
            engine.interests(days=days, least=least)
            if reader is None
            else engine.interests_of(reader, half_life=half_life)
        )
    if html:
        from novinka.reports import interests as report

        output.save_report(
            report.of_reader(found) if isinstance(found, ReaderInterests) else report.of_log(found), html
        )
    if as_json:
        output.print_json(found)
    elif not found.clicks:
        output.show(f"No clicks{'' if reader is None else ' by this reader'} yet: `novinka record` adds events.")
    elif isinstance(found, ReaderInterests):
        _show_profile(found)
    else:
        _show_study(found)


def _show_picks(picks: list[Pick], as_json: bool, if_none: str) -> None:
    from novinka.cli import output

    if as_json:
        output.print_json(picks)
    elif picks:
        output.show_picks(picks)
    elif if_none:
        output.show(if_none)


def _show_profile(found: ReaderInterests) -> None:
    from novinka.cli import output

    rows = []
    for i in found.interests[:LISTED]:
        figures = f"{i.clicks:,}", f"{i.share:.1%}", f"{i.public:.1%}", f"{i.lift:.2f}", f"{i.predicted:.1%}"
        rows.append((i.subject or "(none)", *figures))
    title = f"{found.reader}: {output.counted(found.clicks, 'click')}"
    _show_table(title, ("Subject", "Clicks", "Share", "Public now", "Lift", "Predicted"), rows)


def _show_study(found: Interests) -> None:
    from novinka.cli import output

    clicks, readers = output.counted(found.clicks, "click"), output.counted(found.readers, "reader")
    output.show(f"{clicks} by {readers}, in periods of {output.counted(found.days, 'day')} from {found.periods[0]}\n")
    drift = [(str(d.periods), f"{d.d1:.3f}", f"{d.d_infinity:.3f}", f"{d.pairs:,}") for d in found.drift]
    if drift:
        _show_table("Drift of each reader's interests", ("Periods apart", "d1", "d∞", "Pairs"), drift)
    else:
        output.show("No reader has enough clicks in two periods to show drift: try more --days, or a lower --least.\n")
    regions = []
    for region in found.regions:
        latest = [shares[-1] or 0 for shares in region.shares]
        leader = f"{found.subjects[latest.index(max(latest))] or '(none)'} ({max(latest):.0%})" if any(latest) else "–"
        distances = ["–" if distance is None else f"{distance:.3f}" for distance in (region.to_own, region.to_others)]
        regions.append((region.name or "Everyone", f"{region.clicks:,}", leader, *distances))
    _show_table("Readers and their public", ("Region", "Clicks", "Leading now", "d1 to it", "d1 to others"), regions)


def _show_table(title: str, headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> None:
    from rich.table import Column, Table

    from novinka.cli import output

    columns = [Column(heading, justify="right" if i else "left") for i, heading in enumerate(headings)]
    table = Table(*columns, box=None, pad_edge=False, header_style="dim")
    for row in rows:
        table.add_row(*map(output.plain, row))
    output.show(output.plain(title, "bold"))
    output.show(table)
    output.show()
