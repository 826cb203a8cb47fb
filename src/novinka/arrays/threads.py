"""Threads for work that only goes faster with them."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class Threads(ThreadPoolExecutor):
    """Python's pools refuse work once the main thread has ended, though `atexit` or another thread may still call us.

    The caller then does the work itself.
    """

    def submit(self, work: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        try:
            return super().submit(work, *arguments, **options)
        except RuntimeError as error:
            if "interpreter shutdown" not in str(error):
                raise
        done = Future[T]()
        done.set_result(work(*arguments, **options))
        return done
