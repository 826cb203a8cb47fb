"""A file in memory, copy-on-write, with room to append after it."""

import ctypes
import mmap
import os
import sys
from pathlib import Path

_MAP_FIXED = 0x10


def mapped(path: Path, size: int, spare: int) -> mmap.mmap:
    """The first `size` bytes of the file, and then `spare` bytes that cost nothing until they are written to.

    The spare ones are no hole in the file: on a full tmpfs, touching a hole kills the process.
    """
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size < size:
            raise OSError(f"{path} is cut short")
        if not spare or sys.platform == "win32":
            return mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY)
        # Python cannot choose a mapping's address, so the C library lays the file over the start of this one.
        memory = mmap.mmap(-1, size + spare, access=mmap.ACCESS_COPY)
        start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        lay = ctypes.CDLL(None, use_errno=True).mmap
        lay.restype, lay.argtypes = (
            ctypes.c_void_p,
            (ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long),
        )
        if lay(start, size, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED, file.fileno(), 0) != start:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))
        return memory
