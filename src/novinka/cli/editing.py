"""An editor's commands."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from novinka.cli.context import AsJson, opened
from novinka.errors import NotFoundError

if TYPE_CHECKING:
    from novinka.engine import Engine

commands = typer.Typer()
rules = typer.Typer(help="Take down, block, pin or boost articles.", no_args_is_help=True)
commands.add_typer(rules, name="rules")

Time = Annotated[str | None, typer.Option(metavar="TIME", help="ISO 8601, like 2025-03-31T09:30:00Z.")]


@rules.command()
def add(
    context: typer.Context,
    action: Literal["takedown", "block", "pin", "boost"],
    article: Annotated[str | None, typer.Option(help="Match the article with this id.")] = None,
    source: Annotated[str | None, typer.Option(help="Match this outlet, spelled exactly.")] = None,
    category: Annotated[str | None, typer.Option(help="Match this category, spelled exactly.")] = None,
    language: Annotated[str | None, typer.Option(help="Match this language, like en.")] = None,
    older_than: Annotated[float | None, typer.Option(metavar="HOURS", help="Match articles older than this.")] = None,
    factor: Annotated[float | None, typer.Option(help="What a boost multiplies scores by.")] = None,
    since: Time = None,
    until: Time = None,
    as_json: AsJson = False,
) -> None:
    """Add a rule on the articles that match, and print its id. A takedown --until is an embargo; --since, an expiry."""
    from novinka.cli.output import complain, report

    with opened(context) as engine:
        is_known = _names_something(engine, article, source, category)
        rule = engine.set_rule({key: value for key, value in context.params.items() if key != "as_json"})
    if not is_known:
        complain("note: this matches no article that is shown now; check the spelling. It holds for any that arrive")
    report(rule, rule.id, as_json)


def _names_something(engine: "Engine", article: str | None, source: str | None, category: str | None) -> bool:
    if article:
        with suppress(NotFoundError):
            return bool(engine.article(article))
        return False
    narrowed = engine.within(sources=[source] if source else [], categories=[category] if category else [])
    return bool(narrowed.latest(limit=1).picks)


@rules.command("list")
def list_rules(context: typer.Context, as_json: AsJson = False) -> None:
    """List the rules, oldest first."""
    from msgspec import to_builtins

    from novinka.cli.output import print_json, show_line

    with opened(context) as engine:
        found = engine.rules()
    if as_json:
        return print_json(found)
    for rule in map(to_builtins, found):
        show_line(" ".join([rule.pop("id"), rule.pop("action"), *(f"{key}={value}" for key, value in rule.items())]))
    if not found:
        show_line("No rules yet: `novinka rules add` makes one.")
    return None


@rules.command()
def remove(context: typer.Context, id: str) -> None:
    """Remove a rule. What it took down comes back."""
    with opened(context) as engine:
        engine.remove_rule(id)


@commands.command()
def erase(context: typer.Context, reader: str, as_json: AsJson = False) -> None:
    """Delete all that a reader did, from the log and from what was derived from it."""
    from novinka.cli.output import counted, report

    with opened(context) as engine:
        count = engine.erase(reader)
    report({"erased": count}, f"Erased {counted(count, 'event')}.", as_json)
