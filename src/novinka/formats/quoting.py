"""Lines to the records of a table, without letting a stray quote swallow the rows after it."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from novinka.formats import limits
from novinka.formats.streams import text_fault

_Line = tuple[int, str]  # with its number

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW))  # the module has one setting for the whole process


def split_cells(lines: Iterable[str], separator: str, *, strict: bool = True) -> list[str] | None:
    """The first record, taking no more lines than it needs. None if its quotes are unbalanced."""
    try:
        return list(map(str.strip, next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))))
    except csv.Error:
        return None


class Layout(NamedTuple):
    separator: str
    named: int  # cells up to the last one that the header names
    width: int  # cells in the header

    def records(self, lines: Iterator[_Line]) -> Iterator[tuple[int, list[str] | str]]:
        """The number of each record's first line, with its cells or with what is wrong."""
        following = next(lines, None)
        while following:
            taken = [following]
            cells = split_cells(_continued(taken, lines) if '"' in following[1] else following[1:], self.separator)
            if len(taken) == 1:
                yield following[0], self._checked(following[1], cells)
            elif cells is not None and self._fits(cells) and not self._are_plain_rows(taken):
                yield following[0], self._checked("".join(line for _, line in taken), cells)
            else:
                # Read the swallowed lines one by one. Only the last can begin a longer record, so the work is linear.
                following = taken.pop()
                for number, line in taken:
                    yield number, self._checked(line, split_cells([line], self.separator))
                continue
            following = next(lines, None)

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.named and not any(cells[self.width :])

    def _are_plain_rows(self, lines: list[_Line]) -> bool:
        """Much TSV has no quoting: where the tabs add up, a quote is just a character."""
        return self.separator == "\t" and self.width > 1 and all(t.count("\t") == self.width - 1 for _, t in lines)

    def _checked(self, text: str, cells: list[str] | None) -> list[str] | str:
        if fault := text_fault(text, limits.MAX_ROW):
            return fault
        if cells is None:
            if self._are_plain_rows([(0, text)]):
                return [cell.strip() for cell in text.split("\t")]
            return 'has unbalanced quotes; a quoted cell must end with ", and a " inside it is written ""'
        if self._fits(cells) or not any(cells):
            return cells
        return (
            f"the header has {self.named} cells and this row has {len(cells)}; give every column a cell, "
            f"and quote any that holds {self.separator!r} or a line break"
        )


def _continued(taken: list[_Line], lines: Iterator[_Line]) -> Iterator[str]:
    """The first line, and as many more as an open quote asks for. All are noted in `taken`."""
    size = len(taken[0][1])
    yield taken[0][1]
    while size <= limits.MAX_ROW and (line := next(lines, None)):
        taken.append(line)
        size += len(line[1])
        yield line[1]
