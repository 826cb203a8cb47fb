"""`novinka demo`: similarity and Novinka, side by side, on the bundled sample."""

import sys
from typing import Annotated

import typer

from novinka.cli.context import AsJson, opened_at

commands = typer.Typer()


@commands.command()
def demo(
    as_json: AsJson = False,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the web reader on it, until Ctrl-C.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="For --serve. Default: any that is free.")] = 0,
    export: Annotated[bool, typer.Option("--export", help="Only print the sample's articles, for `import`.")] = False,
) -> None:
    """Compare similarity with Novinka on a fictional week of news. Your own store is not touched."""
    if export:
        _export()
        return
    _compare(as_json)
    if serve:
        _serve(port)


def _export() -> None:
    from datetime import UTC, datetime

    from novinka.demo import sample_articles
    from novinka.formats import write_lines

    write_lines(sample_articles(datetime.now(UTC).replace(microsecond=0)), sys.stdout.buffer)


def _serve(port: int) -> None:
    from tempfile import TemporaryDirectory

    from novinka.cli.output import complain
    from novinka.demo import furnish
    from novinka.server.run import serve
    from novinka.settings import Settings
    from novinka.web.site import Site

    def invite(url: str) -> None:
        print("\nRead the sample in your browser. This link signs you in; Ctrl-C stops and discards it all.\n")
        print(f"  {Site(settings).link(token, url)}\n", flush=True)

    complain("\nStarting the web reader…")
    with TemporaryDirectory(prefix="novinka-demo-") as folder:
        settings = Settings(db=f"{folder}/demo.db", port=port)
        with opened_at(settings.db, create=True) as engine:
            token = furnish(engine)
        serve(settings, invite)


def _compare(as_json: bool) -> None:
    from rich import box
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    from novinka.cli.output import badge, plain, print_json, show
    from novinka.demo import compare, load_sample
    from novinka.model import Pick

    def card(pick: Pick) -> Group:
        heading = Text(" ").join([badge(pick.verdict or "new"), plain(pick.source, "dim")])
        adds = f"“{pick.new_sentences[0]}”" if pick.new_sentences else "Adds nothing."
        return Group(heading, plain(pick.title, "bold"), plain(adds))

    with opened_at(":memory:", create=True) as engine:
        load_sample(engine)
        found = compare(engine)
    if as_json:
        return print_json(found)
    show(plain("A fictional week of news: every outlet, place and person in it is invented.", "dim"))
    show(f"\nYou have just read this, from {found.read.source}:\n")
    show(plain(found.read.title, "bold"), 2)
    show(plain(found.read.text.split("\n")[0]), 2)
    table = Table(box=box.SIMPLE_HEAD, leading=1, expand=True)
    table.add_column("Similarity would serve", ratio=1)
    table.add_column("Novinka serves", ratio=1)
    for pair in zip(found.similar, found.novinka, strict=False):
        table.add_row(*map(card, pair))
    show(table)
    show(plain("Or catch up on all of it:", "bold"))
    for quote in found.catch_up:
        show(plain(f"“{quote.text}” ({quote.source})"), 2)
    return None
