"""A limit on the time of a library that is written in Python, and that some inputs would keep busy for hours."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_AGAIN = 0.1  # seconds between interruptions: one that lands in a finalizer is lost


class _Overdue(BaseException):
    """No Exception, so that a lenient parser does not swallow it."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or TimeoutError. It may be stopped at any line, so it must change nothing shared."""
    thread, working = threading.get_ident(), threading.Lock()

    def interrupt() -> None:
        wait = seconds
        while not working.acquire(timeout=wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Overdue))
            wait = _AGAIN

    watcher = threading.Thread(target=interrupt, daemon=True)
    try:
        try:
            with working:
                watcher.start()
                return work()
        finally:
            if watcher.ident:
                watcher.join()  # an interruption that is on its way arrives here at the latest
    except _Overdue:
        raise TimeoutError from None
