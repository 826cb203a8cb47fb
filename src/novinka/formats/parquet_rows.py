"""Parquet, a batch at a time."""

import shutil
import tempfile

from novinka.errors import InputError
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.streams import Stream

_BATCH = 4_096


def parquet_rows(stream: Stream) -> Rows:
    import polars as pl

    number = 0
    with tempfile.TemporaryFile() as file:  # Parquet is read from its end, which a pipe or gzip cannot do
        shutil.copyfileobj(stream, file)
        file.seek(0)
        try:
            # Databases export whole-number ids as decimals.
            table = pl.scan_parquet(file).with_columns(pl.selectors.decimal().cast(pl.String))
            for batch in table.collect_batches(chunk_size=_BATCH):
                for cells in batch.iter_rows(named=True):
                    number += 1
                    yield Row(f"{stream.name}, row {number}", cells, padded=True)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError, OverflowError) as error:
            cause = f"cannot be read as Parquet ({str(error).partition(chr(10))[0]:.200}); write or copy it again"
            if not number:
                raise InputError(f"{stream.name}: {cause}") from None
            yield BadRow(f"{stream.name}, from row {number + 1}", cause)
