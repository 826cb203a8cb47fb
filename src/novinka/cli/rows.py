"""Files named on the command line: the options for reading them, and how bad rows are reported."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import typer

from novinka.errors import InputError
from novinka.model import Article, CheckedRows

MAX_REFUSALS_SHOWN = 20

Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=COLUMN", help="Read a field from this column, or with FIELD= from none. Repeatable."
    ),
]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date like 01/02/2025.")]
Timezone = Annotated[
    str | None, typer.Option(help="The zone of times that name none, like Europe/Paris. Default: UTC.")
]


class Refusals:
    """Prints the first few things that were refused, and at the end how many more there were."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, message: str) -> None:
        from novinka.cli.output import complain

        self.count += 1
        if self.count <= MAX_REFUSALS_SHOWN:
            complain(message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        from novinka.cli.output import complain

        if self.count > MAX_REFUSALS_SHOWN:
            complain(f"... and {self.count - MAX_REFUSALS_SHOWN:,} more")


class FileRows(CheckedRows):
    """The good rows of some files. Each bad row, or unusable file, is reported on the way."""

    def __init__(
        self,
        read: Callable[..., Iterable[Any]],
        files: list[Path],
        mapping: list[str] | None,
        date_order: str | None,
        timezone: str | None,
    ) -> None:
        pairs = [pair.partition("=") for pair in mapping or []]
        if not all(field and equals for field, equals, _ in pairs):
            raise InputError("--map takes FIELD=COLUMN, such as --map title=Heading, or FIELD= for no column")
        if not any(str(path) == "-" or path.exists() for path in files):  # before a store is made for nothing
            raise InputError(f"{', '.join(map(str, files))}: No such file or directory")
        columns = {field: column for field, _, column in pairs}
        self._options = {"mapping": columns, "date_order": date_order, "timezone": timezone}
        self._read, self._files, self._refused = read, files, 0

    def __iter__(self) -> Iterator[Any]:
        from novinka.cli.output import complain

        for path in self._files:
            try:
                yield from self._of_file(path)
            except InputError as error:
                self._refused += 1
                complain(str(error))

    def _of_file(self, path: Path) -> Iterator[Any]:
        from novinka.cli.output import complain, with_progress
        from novinka.formats import BadRow

        source, good, with_content = sys.stdin.buffer if str(path) == "-" else path, 0, 0
        with Refusals() as refusals:
            for row in with_progress(self._read(source, **self._options), f"Reading {path}"):
                if isinstance(row, BadRow):
                    self._refused += 1
                    refusals.add(str(row))
                else:
                    good += 1
                    with_content += not isinstance(row, Article) or bool(row.title or row.text or row.html)
                    yield row
        if not good and not refusals.count:
            complain(f"{path}: gave no rows; check that it has rows below its header, and see --map for its columns")
        elif good and not with_content:
            complain(
                f"{path}: no article has a title or a text; "
                "if the file holds them, name their columns with --map title=COLUMN --map text=COLUMN"
            )

    def report(self, subject: str, outcome: Any, as_json: bool) -> None:
        from msgspec.structs import asdict

        from novinka.cli.output import print_json, show

        counts = asdict(outcome) | {"refused": self._refused}
        if as_json:
            print_json(counts)
        else:
            show(f"{subject}: " + ", ".join(f"{n:,} {name}" for name, n in counts.items() if n or name == "new"))
        raise typer.Exit(1 if self._refused else 0)
