"""Derived state on disk, so that opening a store replays only the end of its log. Losing it costs only time.

A large column that never changes its values has a file of its own, which later checkpoints extend. All others share
one file, written anew. The manifest is replaced last, and says how much of each file counts. Files are mapped
copy-on-write, with room to spare: a process appends to its own pages, and kernels still see one flat array.
"""

import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from novinka.arrays import Array, Column, Threads
from novinka.store.mapping import mapped

OWN_FILE_FROM = 1 << 20  # bytes
_BLOCK = 1 << 24  # bytes under one checksum
_ALIGNMENT = 64
_WRITERS = 4  # files at a time, so that one is copied while another waits for the disk


class Mark(NamedTuple):
    """A place in a log. The time tells it from the same position in another log, or in a restored one."""

    position: int
    logged: int


class _File(msgspec.Struct):
    size: int = 0
    checksums: list[int] = []
    modified: int = 0


class _Place(msgspec.Struct):
    file: str
    offset: int
    length: int
    own: bool


class Manifest(msgspec.Struct):
    version: str
    mark: Mark
    born: int  # where the log ended when this state was begun
    deleted: int  # the last fact that told of a deletion. If it is after `born`, what was deleted has left traces
    files: dict[str, _File] = {}
    places: dict[str, _Place] = {}


class Checkpoints:
    def __init__(self, folder: Path, version: str) -> None:
        """`version` names the code that derives the state; another's checkpoint is ignored."""
        self.folder, self.version = folder, version

    def latest(self) -> Manifest | None:
        """The checkpoint on disk, if there is one that is ours and sound."""
        with suppress(OSError, msgspec.DecodeError):
            content, checksum = (self.folder / "manifest").read_bytes().rpartition(b"\n")[::2]
            if xxhash.xxh3_64_hexdigest(content).encode() == checksum:
                manifest = msgspec.json.decode(content, type=Manifest)
                if manifest.version == self.version and all(map(self._is_sound, manifest.files.items())):
                    return manifest
        return None

    def attach(self, manifest: Manifest, columns: Mapping[str, Column]) -> None:
        """Give the columns this checkpoint's contents. Raises OSError, with none changed, if it has just gone."""
        growing = {place.file for place in manifest.places.values() if place.own}
        memory = {
            name: mapped(self.folder / name, file.size, file.size // 2 if name in growing else 0)
            for name, file in manifest.files.items()
        }
        for name, column in columns.items():
            place, dtype = manifest.places[name], column.array.dtype
            capacity = len(memory[place.file]) // dtype.itemsize if place.own else place.length
            column.adopt(np.frombuffer(memory[place.file], dtype, capacity, place.offset), place.length)

    @contextmanager
    def turn(self, *, wait: bool = False) -> Iterator[None]:
        """The right to save. Without `wait`, raises TimeoutError if another process has it."""
        from filelock import FileLock

        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "lock", blocking=wait):
            yield

    def save(
        self, manifest: Manifest, growing: Mapping[str, Array], rest: Mapping[str, Array], base: Manifest | None
    ) -> Manifest:
        """During a `turn`. `base` is the checkpoint on disk, if the `growing` arrays begin with its contents."""
        try:
            self._write(manifest, growing, rest, base)
        except OSError:  # the disk may be full: keep none of it that the log needs
            self.sweep(self.latest())
            raise
        self.sweep(manifest)
        return manifest

    def sweep(self, manifest: Manifest | None) -> None:
        """During a `turn`: delete what this checkpoint does not use. A process that has it mapped keeps its copy.

        Folders are no part of a checkpoint: other caches, such as the days' topic models, live in them.
        """
        files, others = (manifest.files, ("lock", "manifest")) if manifest else ({}, ("lock",))
        for path in self.folder.iterdir():
            if path.name in files:
                if path.stat().st_size > files[path.name].size:
                    os.truncate(path, files[path.name].size)
            elif path.name not in others and not path.is_dir():
                with suppress(PermissionError) if sys.platform == "win32" else nullcontext():  # mapped by someone
                    path.unlink()

    def _write(
        self, manifest: Manifest, growing: Mapping[str, Array], rest: Mapping[str, Array], base: Manifest | None
    ) -> None:
        token, shared = secrets.token_hex(6), bytearray(_ALIGNMENT)
        files: dict[str, tuple[_File, memoryview]] = {}
        for name, array in {**growing, **rest}.items():
            if name in growing and array.nbytes >= OWN_FILE_FROM:
                old = base.places[name].file if base and base.places[name].own else None
                file = old or f"{token}.{name}"
                written = base.files[old] if base and old else _File()
                files[file] = written, array.view(np.uint8).data
                manifest.places[name] = _Place(file, 0, len(array), own=True)
            else:
                manifest.places[name] = _Place(token, len(shared), len(array), own=False)
                shared += array.view(np.uint8).data
                shared += bytes(-len(shared) % _ALIGNMENT)
        files[token] = _File(), memoryview(shared)
        with Threads(_WRITERS) as pool:
            manifest.files = dict(pool.map(lambda name: (name, self._extend(name, *files[name])), files))

        content = msgspec.json.encode(manifest)
        content += b"\n" + xxhash.xxh3_64_hexdigest(content).encode()
        self._extend(f"{token}.manifest", _File(), memoryview(content))
        (self.folder / f"{token}.manifest").replace(self.folder / "manifest")

    def _extend(self, name: str, written: _File, content: memoryview) -> _File:
        path = self.folder / name
        if len(content) == written.size:
            return _File(written.size, written.checksums, path.stat().st_mtime_ns)
        with path.open("r+b" if written.size else "wb") as file:
            file.seek(written.size)
            file.write(content[written.size :])
            file.flush()
            os.fsync(file.fileno())
        checksums = written.checksums[: written.size // _BLOCK]
        for start in range(len(checksums) * _BLOCK, len(content), _BLOCK):
            checksums.append(xxhash.xxh3_64_intdigest(content[start : start + _BLOCK]))
        return _File(len(content), checksums, path.stat().st_mtime_ns)

    def _is_sound(self, named: tuple[str, _File]) -> bool:
        """Kernels trust what they read, so a file that anything has touched since is read through."""
        path, expected = self.folder / named[0], named[1]
        status = path.stat()
        if status.st_mtime_ns == expected.modified and status.st_size >= expected.size:
            return True
        with path.open("rb") as file:
            blocks = (file.read(min(_BLOCK, expected.size - start)) for start in range(0, expected.size, _BLOCK))
            return list(map(xxhash.xxh3_64_intdigest, blocks)) == expected.checksums
