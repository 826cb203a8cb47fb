"""A limit on the time of a library that is written in Python, and that some inputs would keep busy for hours."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class _Overdue(BaseException):
    """No Exception, so that a lenient parser does not swallow it."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or TimeoutError. It may be stopped at any line, so it must change nothing shared."""
    thread, outcome = threading.get_ident(), threading.Lock()  # whoever takes the lock decides

    def interrupt() -> None:
        if outcome.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Overdue))

    timer = threading.Timer(seconds, interrupt)
    timer.daemon = True
    try:
        try:
            timer.start()
            return work()
        finally:
            outcome.acquire(blocking=False)
            timer.cancel()
            timer.join()  # an interruption that is on its way arrives here at the latest
    except _Overdue:
        raise TimeoutError from None
