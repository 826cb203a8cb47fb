"""The search command."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from novinka.cli.context import AsJson, Reader, opened
from novinka.errors import FieldError, InputError

if TYPE_CHECKING:
    from rich.text import Text

    from novinka.formats.queries import NamedQuery
    from novinka.model.search import Highlighted, Hit

commands = typer.Typer()

MODELS = "auto, bm25, boolean, vector, bir, fuzzy, pnorm, lsi, neural, gvsm, belief or inference."
PAGE, RUN_DEPTH = 10, 1000
CONJUNCTIONS_SHOWN = 16


@commands.command(context_settings={"help_option_names": ["--help"], "ignore_unknown_options": True})
def search(
    context: typer.Context,
    query: Annotated[list[str] | None, typer.Argument(metavar="QUERY", show_default=False)] = None,
    model: Annotated[str, typer.Option(help=MODELS)] = "auto",
    # No short options: in `-nato` or `-mortgage`, the first letter would be taken for one.
    limit: Annotated[int | None, typer.Option(help=f"How many to show: {PAGE}, or {RUN_DEPTH} in a run.")] = None,
    page: Annotated[int, typer.Option(min=1, help="Which page of results.")] = 1,
    sort: Annotated[Literal["relevance", "date"], typer.Option(help="The order.")] = "relevance",
    one_per_story: Annotated[bool, typer.Option("--one-per-story", help="Only each story's best article.")] = False,
    reader: Reader = None,
    only_new: Annotated[bool, typer.Option("--only-new", help="Only what is new to the reader.")] = False,
    relevant: Annotated[list[str] | None, typer.Option(metavar="ARTICLE", help="A good result. Repeatable.")] = None,
    feedback: Annotated[int | None, typer.Option(metavar="N", help="Learn from the first N results.")] = None,
    p: Annotated[float, typer.Option("--p", help="For pnorm: from 1 (a mean) to inf (min and max).")] = 2,
    dimensions: Annotated[int, typer.Option(help="For lsi.")] = 100,
    syntax: Annotated[
        bool | None, typer.Option("--syntax/--plain", help="Read operators, or plain words (the default in a run).")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what makes up each score.")] = False,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="Answer these queries, as a TREC run.")] = None,
    run: Annotated[Path | None, typer.Option(metavar="OUT", help="Where to write the run.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search the articles.

    A query has words, "phrases", AND, OR, NOT, -word, (brackets), title:, source:, category:, after: and before:.
    """
    from novinka.cli import output

    text = _joined(query or [])
    if bool(query) == bool(queries) or (run and not queries):
        raise InputError("give either a query, or --queries FILE and --run OUT")
    if queries:
        from novinka.formats.queries import read_queries

        named = read_queries(queries)
    limit = (RUN_DEPTH if queries else PAGE) if limit is None else limit
    syntax = not queries if syntax is None else syntax
    with opened(context) as engine:
        find = partial(
            engine.search, model=model, limit=limit, offset=(page - 1) * limit, syntax=syntax, sort=sort,
            one_per_story=one_per_story, reader=reader, only_new=only_new, relevant=relevant, feedback=feedback,
            p=p, dimensions=dimensions,
        )  # fmt: skip
        if queries:
            return _write_run(find, named, run, f"novinka-{model}")
        hits = find(text, snippets=True, explain=explain)
        normal_form = engine.normal_form(text, model=model, syntax=syntax) if explain else None
    if as_json:
        return output.print_json({"normal_form": normal_form, "items": hits} if explain else hits)
    if normal_form is not None:
        _show_normal_form(normal_form)
    for rank, hit in enumerate(hits, (page - 1) * limit + 1):
        _show(rank, hit)
    if not hits:
        output.show("Nothing was found." if page == 1 else "There are no more results.")
    return None


def _joined(arguments: list[str]) -> str:
    for argument in arguments:
        if argument.startswith("--") or argument in ("-h", "-n"):
            raise InputError(f"search has no option {argument}; see `novinka search --help`")
    return " ".join(arguments)


def _write_run(find: Callable[[str], list[Hit]], queries: list[NamedQuery], out: Path | None, tag: str) -> None:
    """Nothing is written until every query has been answered."""
    from novinka.cli import output
    from novinka.formats.queries import run_lines

    answers = []
    for query in output.with_progress(queries, "Queries"):
        try:
            answers.append("".join(run_lines(query.id, find(query.text), tag)).encode())
        except FieldError as error:
            raise FieldError(f"query {query.id}" if error.field == "query" else error.field, error.cause) from None
    if out is None or out == Path("-"):
        sys.stdout.buffer.writelines(answers)
        return
    try:
        out.write_bytes(b"".join(answers))
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    output.complain(f"Wrote {out}: {sum(map(bool, answers)):,} of {len(queries):,} queries found something.")


def _show_normal_form(conjunctions: list[str]) -> None:
    from novinka.cli import output

    output.show("Normal form:" if conjunctions else "Normal form: empty, so no article can meet it.")
    for number, conjunction in enumerate(conjunctions[:CONJUNCTIONS_SHOWN]):
        output.show_line(f"{'OR ' * bool(number)}({conjunction})", 4 if number else 7)
    if len(conjunctions) > CONJUNCTIONS_SHOWN:
        output.show(f"and {len(conjunctions) - CONJUNCTIONS_SHOWN:,} more, which --json lists", 4)
    output.show()


def _show(rank: int, hit: Hit) -> None:
    from rich.text import Text

    from novinka.cli import output

    verdict = [output.badge(hit.verdict)] if hit.verdict else []
    title = _marked(hit.headline, "bold") if hit.headline and hit.title else output.plain(hit.id, "bold")
    output.show(Text(" ").join([Text(f"{rank:>2}."), *verdict, title]))
    output.show_line(" · ".join(filter(None, (hit.source, output.when(hit.published), hit.id))), 4, "dim")
    if hit.snippet and hit.snippet.text:
        output.show(_marked(hit.snippet), 4)
    if hit.verdict == "update" and hit.new_sentences:
        output.show(output.plain(f"New: “{hit.new_sentences[0]}”", "italic"), 4)
    if hit.explanation is not None:
        parts = ", ".join(f"{name} {value:.4g}" for name, value in hit.explanation.items())
        output.show(output.plain(f"score {hit.score:.4g}: {parts}".removesuffix(": "), "cyan"), 4)
    output.show()


def _marked(highlighted: Highlighted, style: str = "") -> Text:
    from novinka.cli import output

    line = output.plain("", style)
    for piece, is_match in highlighted.pieces():
        # The guards keep the spaces at a piece's ends.
        line.append(output.plain(f"|{piece}|").plain[1:-1], "bold yellow" if is_match else "")
    return line
