"""What the commands share: the store that was asked for, and common options."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from novinka.engine import Engine
    from novinka.settings import Settings

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers, like tcp://10.0.0.5:8786.")
]
Limit = Annotated[int, typer.Option("--limit", "-n", help="How many to show.")]
Reader = Annotated[str | None, typer.Option(help="Whose reading to take into account.")]
ForReader = Annotated[str | None, typer.Argument(metavar="[READER]", help="Default: a stranger.")]
ForReaderOption = Annotated[str | None, typer.Option("--reader", help="The same as READER.")]


class Options(NamedTuple):
    """The flags before the command's name."""

    config: Path | None
    db: str | None


def settings(context: typer.Context, **flags: object) -> Settings:
    from novinka.settings import load_settings

    return load_settings(context.obj.config, db=context.obj.db, **flags)


@contextmanager
def opened(context: typer.Context, *, create: bool = False) -> Iterator[Engine]:
    """A command that only reads creates no store, so that a mistyped path is an error."""
    with opened_at(settings(context).db, create=create) as engine:
        if reader := context.params.get("reader") or context.params.get("reader_option"):
            _note_if_unknown(engine, reader)
        yield engine


def _note_if_unknown(engine: Engine, reader: str) -> None:
    """A mistyped id would otherwise get a stranger's answer without a word."""
    from novinka.cli.output import complain

    if not engine.has_reader(reader):
        ids = [account.reader for account in engine.accounts() if account.name == reader]
        complain(f"note: no event names the reader {reader!r}" + "".join(f"; that account reads as {id}" for id in ids))


@contextmanager
def opened_at(target: str, *, create: bool) -> Iterator[Engine]:
    from novinka.arrays.kernels import on_first_compile
    from novinka.cli.output import complain
    from novinka.engine import Engine

    notice = "Compiling for this machine. This takes a while, but only the first time."
    with on_first_compile(lambda: complain(notice)), Engine.open(target, create=create) as engine:
        yield engine


def one_reader(argument: str | None, option: str | None) -> str | None:
    """`--reader` is taken wherever a reader is optional, so that it need not be learned command by command."""
    if argument is not None and option not in (None, argument):
        raise typer.BadParameter("name the reader once", param_hint="READER and --reader")
    return option if argument is None else argument


def executor_at(cluster: str | None) -> AbstractContextManager[Executor | None]:
    import logging

    from novinka.cluster import connect

    logging.getLogger("distributed.client").disabled = True  # it prints a traceback for what our errors say in a line
    return nullcontext() if cluster is None else connect(cluster)
