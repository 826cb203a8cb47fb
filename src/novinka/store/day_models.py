"""The days' topic models: fitted on an executor, and kept.

A model is kept under a hash of the words that it was fitted on. So a late article, a correction, a takedown or a
filter makes another day, and nothing ever has to be invalidated. It holds numbers only, and no text.
"""

import io
import logging
import threading
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import xxhash

from novinka.topics.bags import Bags
from novinka.topics.days import DayModel, fit_day

logger = logging.getLogger(__name__)

KEPT = 800  # days, of at most 100 kB each in ordinary use


class DayModels:
    def __init__(self, index_folder: Path | None, version: str) -> None:
        self._version = version  # of the code that fits them
        self._folder = index_folder and index_folder / "days"
        self._in_memory: dict[str, DayModel] = {}  # for a store that has no folder
        self._lock = threading.Lock()

    def submit(self, executor: Executor, bags: Bags, topics: int | None, *, keep: bool) -> Future[DayModel]:
        key = xxhash.xxh3_128(f"{self._version} {topics} {bags.size}".encode())
        for part in (bags.bounds, bags.terms, bags.counts):
            key.update(part.data)
        if model := self._load(key.hexdigest()):
            future = Future[DayModel]()
            future.set_result(model)
            return future
        future = executor.submit(fit_day, bags, topics)
        if keep:
            future.add_done_callback(partial(self._keep, key.hexdigest()))
        return future

    def _load(self, key: str) -> DayModel | None:
        if self._folder:
            with suppress(OSError, ValueError, EOFError, BadZipFile):  # a damaged file is as good as none
                return DayModel(**np.load(io.BytesIO((self._folder / key).read_bytes())))
        return self._in_memory.get(key)

    def _keep(self, key: str, done: Future[DayModel]) -> None:
        if done.cancelled() or done.exception():  # whoever asked for it hears of that
            return
        with self._lock:
            if not self._folder:
                self._in_memory[key] = done.result()
                if len(self._in_memory) > KEPT:
                    del self._in_memory[next(iter(self._in_memory))]
                return
            try:
                self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._folder.mkdir(exist_ok=True)
                with (self._folder / key).open("wb") as file:
                    np.savez(file, **done.result()._asdict())
                if len(paths := list(self._folder.iterdir())) > KEPT:
                    min(paths, key=lambda path: path.stat().st_mtime).unlink()
            except OSError as error:
                logger.warning("a day's topics were not kept, so they will be fitted again: %s", error)
