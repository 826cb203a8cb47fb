"""How our Numba functions are compiled.

A kernel calls only functions of its own file: Numba's cache watches that file alone, and would keep a stale callee.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own imports its whole compiler before it loads anything, which is a quarter of a short command's time.

    Compiled code needs only the runtime, unless it hashes strings: no kernel may.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F, **options: Any) -> F:
    """Compiled on first use, cached on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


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
