"""Writes that share their commits."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Commits(Generic[T, R]):
    """All that arrive during one commit share the next. `write` returns a result for each, or None for all."""

    def __init__(self, write: Callable[[list[T]], Awaitable[Sequence[R] | None]]) -> None:
        self._write = write
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []
        self._committing: asyncio.Task[None] | None = None

    async def add(self, item: T) -> R:
        """Returns once it is durable."""
        done: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, done))
        self._committing = self._committing or asyncio.create_task(self._commit())
        return await asyncio.shield(done)

    async def finish(self) -> None:
        if self._committing:
            await self._committing

    async def _commit(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            try:
                results = await self._write([item for item, _ in waiting])
            except Exception as error:
                for _, done in waiting:
                    done.set_exception(error)
            else:
                for place, (_, done) in enumerate(waiting):
                    done.set_result(results and results[place])  # type: ignore[arg-type]
        self._committing = None
