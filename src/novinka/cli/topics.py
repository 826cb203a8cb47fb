"""Commands on topics and storylines."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from novinka.cli.context import AsJson, Cluster, Limit, executor_at, opened

if TYPE_CHECKING:
    from novinka.model.topics import Dynamics

commands = typer.Typer()

Start = Annotated[str | None, typer.Option("--from", metavar="DAY", help="Like 2025-03-01. Default: two weeks' worth.")]
End = Annotated[str | None, typer.Option("--to", metavar="DAY", help="Inclusive. Default: the newest article's day.")]

LISTED = 10  # storylines


@commands.command()
def topics(
    context: typer.Context,
    limit: Limit = 50,
    articles: Annotated[int, typer.Option(help="How many of each topic's articles --json lists.")] = 3,
    as_json: AsJson = False,
) -> None:
    """List the topics of recent articles, the largest first."""
    from rich.text import Text

    from novinka.cli import output

    with opened(context) as engine:
        found = engine.topics(limit=limit, articles=articles)
    if as_json:
        return output.print_json(found)
    for rank, topic in enumerate(found, 1):
        output.show(Text(f"{rank:>2}. ") + output.plain(", ".join(topic.words) or topic.label, "bold"))
        output.show(output.plain(f"{output.counted(topic.size, 'article')}, such as “{topic.headline}”"), 4)
        output.show()
    if limit and not found:
        output.show("No topics yet: `novinka import` adds articles.")
    return None


@commands.command()
def dynamics(
    context: typer.Context,
    start: Start = None,
    end: End = None,
    threshold: Annotated[float, typer.Option(help="The least cosine at which two days' topics are linked.")] = 0.5,
    topics: Annotated[int | None, typer.Option(help="How many to fit a day. Default: 1 per 4 articles, to 50.")] = None,
    timezone: Annotated[str, typer.Option(help="Whose days to count by, like Europe/Bratislava.")] = "UTC",
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report that opens offline.")] = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Follow topics from day to day, and measure how their novelty changes."""
    from novinka.cli import output

    with (
        opened(context) as engine,
        executor_at(cluster) as executor,
        output.console(stderr=True).status("Fitting each day's topics"),
    ):
        found = engine.dynamics(start, end, threshold=threshold, topics=topics, timezone=timezone, executor=executor)
    if html:
        from novinka.reports import dynamics as report

        output.save_report(report.render(found), html)
    if as_json:
        output.print_json(found)
    else:
        _show_dynamics(found)


def _show_dynamics(found: Dynamics) -> None:
    from rich.text import Text

    from novinka.cli import output
    from novinka.reports.dynamics import findings

    articles = sum(day.size for day in found.days)
    counts = zip((articles, len(found.topics), len(found.storylines)), ("article", "topic", "storyline"), strict=True)
    output.show(Text(f"{found.start} to {found.end}: {', '.join(output.counted(*count) for count in counts)}", "bold"))
    if not articles:
        return output.show("Choose other days with --from and --to, or leave both out for the newest.")
    for value, name, _ in findings(found):
        output.show(f"{value:>6}  {name}")
    for rank, storyline in enumerate(found.storylines[:LISTED], 1):
        span = f"{storyline.days[0].date} to {storyline.days[-1].date}"
        output.show()
        output.show(Text(f"{rank:>2}. ") + output.plain(storyline.label, "bold"))
        output.show(output.plain(f"“{storyline.headline}”"), 4)
        output.show_line(f"{span} · {output.counted(storyline.size, 'article')} · {storyline.articles[0]}", 4, "dim")
    return None
