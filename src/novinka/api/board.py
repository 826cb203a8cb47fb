"""The little memory that the processes of one server share. All else that they share is in the store."""

import fcntl
import mmap
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, c_char, c_double, c_int64, c_uint64, sizeof
from multiprocessing.reduction import DupFd
from tempfile import TemporaryFile
from typing import Any

from novinka.settings import MAX_WORKERS

SETS, WAYS = 16_384, 8  # callers whose rates are remembered
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, float("inf"))  # seconds
SERIES = 4096  # far more than the pairs of route and status


class Allowance(Structure):
    _fields_ = (("caller", c_uint64), ("paid_off", c_double))


class Series(Structure):
    """The requests with one method, route and status."""

    _fields_ = (("labels", c_char * 152), ("seconds", c_double), ("counts", c_int64 * len(BUCKETS)))


class Tally(Structure):
    """Only its own worker writes it, so it needs no lock. A worker that is restarted goes on counting."""

    _fields_ = (("pid", c_int64), ("in_flight", c_int64), ("used", c_int64), ("series", Series * SERIES))


class Board(Structure):
    """Pages take memory only once they are used. The file has no name, so nothing outlives the server."""

    _fields_ = (
        ("keys_changed", c_int64),  # when a worker last changed them
        ("worker_restarts", c_int64),
        ("background_restarts", c_int64),
        ("allowances", Allowance * WAYS * SETS),
        ("tallies", Tally * MAX_WORKERS),
    )
    descriptor: int

    @classmethod
    def open(cls, descriptor: int | None = None) -> "Board":
        """A blank one, or the one whose descriptor this process has inherited."""
        if descriptor is None:
            descriptor = _nameless_file()
            os.ftruncate(descriptor, sizeof(cls))
        board = cls.from_buffer(mmap.mmap(descriptor, sizeof(cls)))
        board.descriptor = descriptor
        weakref.finalize(board, os.close, descriptor)
        return board

    def __reduce__(self) -> tuple[Any, ...]:
        """For a child that is not forked."""
        return _inherited, (DupFd(self.descriptor),)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against other processes. One that dies lets go."""
        fcntl.lockf(self.descriptor, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.lockf(self.descriptor, fcntl.LOCK_UN)


def _inherited(descriptor: Any) -> Board:
    return Board.open(descriptor.detach())


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):  # it needs no room on any disk
        return os.memfd_create("novinka")
    with TemporaryFile() as file:
        return os.dup(file.fileno())
