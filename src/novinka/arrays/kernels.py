"""How our Numba functions are compiled.

A kernel calls only functions of its own file: Numba's cache watches that file alone, and would keep a stale callee.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compiled on first use, cached on disk, and run without the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: F) -> F:
    """A small helper of a kernel, compiled into its caller."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def on_first_compile(notify: Callable[[], None]) -> AbstractContextManager[None]:
    """Within this block, call `notify` the first time that a kernel is not found in the cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        done = False

        def on_start(self, _: object) -> None:
            if not self.done:
                self.done = True
                notify()

        def on_end(self, _: object) -> None:
            pass

    return cast(AbstractContextManager[None], event.install_listener("numba:compile", Listener()))
