"""Commands that measure what works."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from novinka.cli.context import AsJson, Cluster, executor_at, opened
from novinka.cli.rows import DateOrder, FileRows, Map, Timezone
from novinka.errors import InputError

if TYPE_CHECKING:
    from novinka.reports.findings import Findings

commands = typer.Typer()

Measures = Annotated[
    list[str] | None, typer.Option("--measure", "-m", metavar="NAME", help="Like P@10 or RBP(p=0.8). Repeatable.")
]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with charts, which opens offline.")]
Events = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Read events here, not from the store.")]
Mind = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Read MIND's news.tsv and behaviors.tsv.")]

USUAL_MEASURES = ["P@10", "AP", "nDCG@10", "RR", "RBP(p=0.8)", "INST(T=2)"]


@commands.command()
def score(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments, in TREC's format.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Each is compared with the first.")],
    measures: Measures = None,
    html: Html = None,
    as_json: AsJson = False,
    details: Annotated[
        bool, typer.Option("--details", help="Print JSON with intervals, tests and each query.")
    ] = False,
) -> None:
    """Score TREC runs by classic measures and user models, and compare them."""
    from novinka import metrics
    from novinka.cli import output
    from novinka.metrics.comparison import compare
    from novinka.metrics.trec import Judgments
    from novinka.reports import findings

    chosen, judgments = list(map(metrics.measure, measures or USUAL_MEASURES)), Judgments(qrels)
    rankings: dict[str, metrics.Rankings] = {}
    for path in runs:
        name = f"{path} ({len(rankings) + 1})" if str(path) in rankings else str(path)
        rankings[name], unanswered, unjudged = judgments.of(path)
        if unanswered:
            output.complain(f"{path}: has no results for {unanswered:,} of the judged queries, which count as 0")
        if unjudged:
            output.complain(f"{path}: {unjudged:,} of its queries have no judgments, and are left out")
    scores = compare(rankings, chosen) if html or details or not as_json else {}
    if html:
        _save(html, lambda pages: pages.of_runs(scores))
    if details or as_json:
        answer = scores if details else {run: metrics.means(ranked, chosen) for run, ranked in rankings.items()}
        output.print_json(answer if len(runs) > 1 else next(iter(answer.values())))
    else:
        show_findings(findings.of_runs(scores))


@commands.command()
def behaviour(
    context: typer.Context,
    events: Events = None,
    impressions: Annotated[
        Literal["seen", "served"] | None,
        typer.Option(help="Do impressions list what was scrolled to, or whole lists? Default: told from the log."),
    ] = None,
    mapping: Map = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Estimate how far readers go down lists, and find the metric that fits them."""
    from novinka.cli import output
    from novinka.evaluation.behaviour import study
    from novinka.formats import read_events
    from novinka.reports import findings

    if events:
        found = study(FileRows(read_events, events, mapping, date_order, timezone), impressions)
    else:
        with opened(context) as engine:
            found = study(output.with_progress(engine.export_events(), "Reading events"), impressions)
    if html:
        _save(html, lambda pages: pages.of_behaviour(found))
    output.print_json(found) if as_json else show_findings(findings.of_behaviour(found))


@commands.command()
def replay(
    context: typer.Context,
    methods: Annotated[
        list[str] | None, typer.Option("--method", metavar="NAME", help="Repeatable. Default: auto.")
    ] = None,
    measures: Measures = None,
    articles: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="The articles of --events.")] = None,
    events: Events = None,
    mind: Mind = None,
    task: Annotated[
        Literal["clicks", "lists"] | None,
        typer.Option(help="Predict each click, or order each list shown. Default: lists, if the log has any."),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Test from here. Default: the last fifth.")] = None,
    every: Annotated[
        int | None, typer.Option(metavar="N", help="Test one reader in N. Default: for about 5,000 tests.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many articles each method offers.")] = 10,
    arrival: Annotated[
        Literal["published", "first-event"], typer.Option(help="From when an article can be offered.")
    ] = "published",
    cluster: Cluster = None,
    mapping: Map = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    html: Html = None,
    as_json: AsJson = False,
) -> None:
    """Run a log again in time order, and compare methods with the baselines. The store is only read."""
    from novinka.cli import output
    from novinka.evaluation import replay as replaying
    from novinka.reports import findings

    with (
        executor_at(cluster) as executor,
        _log(context, articles or [], events or [], mind, (mapping, date_order, timezone)) as log,
        _progress("Replaying") as progress,
    ):
        found = replaying.replay(
            *log,
            methods or ["auto"],
            measures=measures or (),
            task=task,
            since=since,
            every=every,
            limit=limit,
            by_date=arrival == "published",
            executor=executor,
            progress=progress,
        )
    if html:
        _save(html, lambda pages: pages.of_replay(found))
    output.print_json(found) if as_json else show_findings(findings.of_replay(found))


@contextmanager
def _log(
    context: typer.Context, articles: list[Path], events: list[Path], mind: Path | None, options: tuple[Any, Any, Any]
) -> Iterator[tuple[Iterable[Any], Iterable[Any]]]:
    from novinka.formats import read_articles, read_events
    from novinka.formats.mind import read_behaviors, read_news
    from novinka.model.article import ARTICLE_FIELDS

    if (mind and (articles or events)) or (articles and not events):
        raise InputError("give --events, with or without --articles; or --mind; or neither, to read the store")
    if not (mind or events):
        with opened(context) as engine:
            yield engine.export_articles(), engine.export_events()
        return
    if mind:
        news = list(FileRows(lambda path, **_: read_news(path), [mind / "news.tsv"], None, None, None))
        log = FileRows(lambda path, **_: read_behaviors(path), [mind / "behaviors.tsv"], None, None, None)
    else:
        pairs = options[0] or []
        of_articles = [pair for pair in pairs if articles and pair.partition("=")[0] in ARTICLE_FIELDS]
        news = list(FileRows(read_articles, articles, of_articles, *options[1:]))
        log = FileRows(read_events, events, [pair for pair in pairs if pair not in of_articles], *options[1:])
    if (mind or articles) and not news:
        raise InputError("no article could be read")
    yield news, log


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    from novinka.cli.output import console

    with console(stderr=True).status(label) as status:
        yield lambda share: status.update(f"{label}: {share:.0%}")


def _save(path: Path, render: Callable[[Any], str]) -> None:
    from novinka.cli.output import save_report
    from novinka.reports import evaluation

    save_report(render(evaluation), path)


def show_findings(found: Findings) -> None:
    """Columns that the terminal has no room for follow in a table of their own."""
    from rich.table import Column, Table

    from novinka.cli.output import console, plain, show

    show(plain(found.summary))
    for heading, note, names, rows in found.tables:
        show()
        show(plain(heading, "bold"))
        if note:
            show(plain(note, "dim"))
        widths = [max(map(len, column)) + 2 for column in zip(names, *rows, strict=True)]
        parts = [[0]]
        for column in range(1, len(names)):
            if len(parts[-1]) > 1 and sum(widths[i] for i in (*parts[-1], column)) > console().width:
                parts.append([0])
            parts[-1].append(column)
        for part in parts:
            table = Table(*(Column(plain(names[i]), overflow="fold") for i in part), box=None, pad_edge=False)
            for row in rows:
                table.add_row(*(plain(row[i]) for i in part))
            show(table)
