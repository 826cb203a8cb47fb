"""What the parts of the Engine share."""

import time
from copy import copy
from datetime import datetime
from typing import Any, Self

from msgspec.structs import replace

from novinka.arrays import Array
from novinka.engine.replica import Replica
from novinka.engine.state import State
from novinka.engine.state.gate import Passage
from novinka.errors import FieldError, NotFoundError
from novinka.model import Filter, fields
from novinka.novelty import STRANGER, Reader


class Core:
    """A call that reads takes `self._replica.lock`, and then asks `_state_at` for the state and the gate's mask."""

    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._where: Filter | None = None

    def _narrowed(self, **changes: Any) -> Self:
        """A copy of this engine with another filter."""
        narrowed, where = copy(self), replace(self._where or Filter(), **changes)
        narrowed._where = None if where == Filter() else where
        return narrowed

    def _state_at(self, now: int) -> tuple[State, Array]:
        state, passage = self._passage_at(now)
        return state, passage.visible

    def _passage_at(self, now: int) -> tuple[State, Passage]:
        state = self._replica.current()
        return state, state.gate.passage(state.corpus, now, self._where)

    def _reader(self, state: State, name: str | None) -> Reader:
        return STRANGER if name is None else state.readers[fields.name("reader", name)]


def clock(at: datetime | None) -> int:
    """The `at` of a call, in Unix microseconds."""
    if at is None:
        return time.time_ns() // 1000
    if not isinstance(at, datetime) or at.utcoffset() is None:
        raise FieldError("at", "expected a datetime with a time zone, such as datetime.now(UTC)")
    return fields.microseconds(at)


def visible_doc(state: State, visible: Array, article: str) -> int:
    """The doc of an article that may be shown. One that may not is as unknown as one that never arrived."""
    doc = int(state.corpus.catalog.docs_of([fields.name("article", article)])[0])
    if doc < 0 or not visible[doc]:
        raise NotFoundError(f"there is no article {article!r:.200} in this store")
    return doc
