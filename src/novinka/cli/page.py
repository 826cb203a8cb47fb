"""The front page, in a terminal."""

from pathlib import Path
from typing import Annotated

import typer

from novinka.cli.context import AsJson, ForReader, ForReaderOption, one_reader, opened
from novinka.cli.filters import Categories, Languages, MaxAge, Sources, narrowed

commands = typer.Typer()


@commands.command()
def page(
    context: typer.Context,
    reader: ForReader = None,
    reader_option: ForReaderOption = None,
    rows: Annotated[int, typer.Option(help="How many rows to show.")] = 6,
    cards: Annotated[int, typer.Option(help="How many stories a row has, at most.")] = 5,
    cursor: Annotated[str | None, typer.Option(help="From the last call, for the next rows.")] = None,
    layout: Annotated[Path | None, typer.Option(help="A JSON file with a list of rows of your own.")] = None,
    source: Sources = None,
    category: Categories = None,
    language: Languages = None,
    max_age: MaxAge = None,
    as_json: AsJson = False,
) -> None:
    """Show a reader's front page: rows of stories, each story once."""
    from novinka.cli import output

    plans = _read_layout(layout) if layout else None
    reader = one_reader(reader, reader_option)
    with opened(context) as whole:
        engine = narrowed(whole, source, category, language, max_age)
        found = engine.front_page(reader, cursor=cursor, rows=rows, cards=cards, layout=plans)
        is_empty = not whole.size().articles
    if as_json:
        return output.print_json(found)
    for row in found.rows:
        output.show(output.plain(row.title, "bold underline"))
        output.show()
        output.show_picks(list(row.picks), quotes=int(row.kind == "updates"))
    if found.cursor:
        output.show_line(f"For the next rows, add --cursor={found.cursor}", style="dim")
    elif found.left:
        output.show(f"The page is full, with {found.left:,} more to read.")
    else:
        output.show("No articles yet: `novinka import` adds some." if is_empty else "You are caught up.")
    return None


def _read_layout(path: Path) -> list[dict[str, object]]:
    import json

    from novinka.errors import InputError

    try:
        given = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path}: is not JSON ({error}); write it like [{{"kind": "top"}}]') from None
    plans: list[dict[str, object]] = given.get("layout", given) if isinstance(given, dict) else given
    return plans
