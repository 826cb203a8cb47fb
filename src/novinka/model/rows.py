from collections.abc import Iterator
from typing import Any


class CheckedRows:
    """The base of an iterable of rows from `Article.checked` or `Event.checked`. They are not checked again."""

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError
