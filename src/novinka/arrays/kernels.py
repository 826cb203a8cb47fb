"""How our Numba functions are compiled.

A kernel calls only functions of its own file: Numba's cache watches that file alone, and would keep a stale callee.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compiled on first use, cached on disk, and run without the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: F) -> F:
    """A small helper of a kernel, compiled into its caller."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))
