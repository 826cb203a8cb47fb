"""The command line. It translates arguments and prints answers; the engine is imported only once a command runs."""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from novinka.cli import (
    data,
    demo,
    editing,
    evaluation,
    experiments,
    feeds,
    operating,
    page,
    reading,
    recommending,
    search,
    server,
    topics,
    users,
)
from novinka.cli.context import Options
from novinka.cli.menu import Menu
from novinka.errors import NovinkaError

app = typer.Typer(
    cls=Menu,
    help="News that is relevant, and new to you. To see how, run `novinka demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain help starts faster
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    demo,
    server,
    data,
    feeds,
    reading,
    recommending,
    page,
    search,
    topics,
    users,
    editing,
    evaluation,
    experiments,
    operating,
):
    app.add_typer(group.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("novinka"))
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    db: Annotated[str | None, typer.Option(metavar="TARGET", help="The store: a path or a postgresql:// URL.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", envvar="NOVINKA_CONFIG", help="A TOML file of settings.")
    ] = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    context.obj = Options(config, db)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow our start
    gc.set_threshold(200_000)  # loading libraries makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack an article's letters
    try:
        _run()
    except NovinkaError as error:
        _fail(str(error))
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again to write what is left, and complain
        if isinstance(error, BrokenPipeError):  # whoever was reading has seen enough
            sys.exit(1)
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    finally:
        gc.freeze()  # nor is there any point in looking for garbage on the way out


def _run() -> None:
    try:
        app(prog_name="novinka")
    finally:
        if sys.stdout:
            sys.stdout.flush()  # a short answer meets a full disk or a closed pipe only now


def _fail(message: str) -> None:
    from novinka.cli.output import complain

    complain(f"error: {message}")
    sys.exit(1)
