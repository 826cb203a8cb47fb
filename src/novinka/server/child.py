"""Keeps the background process alive for exactly as long as the server."""

import asyncio
import logging
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from novinka.settings import Settings

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 60  # seconds between restarts


class Child:
    """Its standard input brings the settings, and then a line per `wake`. It ends when that closes, however we die."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._input: asyncio.StreamWriter | None = None

    def wake(self) -> None:
        if self._input and not self._input.is_closing():
            self._input.write(b"\n")

    async def keep_running(self, on_death: Callable[[], None]) -> None:
        """Until cancelled."""
        pause = 0.25
        while True:
            started = time.monotonic()
            try:
                outcome = f"exit status {await self._run()}"
            except OSError as error:
                outcome = str(error)
            on_death()
            pause = 0.5 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            logger.error("the background process ended (%s); it starts again in %g s", outcome, pause)
            await asyncio.sleep(pause)

    async def _run(self) -> int:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "novinka.server.background"),
            stdin=asyncio.subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the server, which then ends its child in good order
        )
        assert process.stdin
        self._input = process.stdin
        try:
            self._input.write(msgspec.json.encode(self._settings) + b"\n")  # a URL's password stays out of `ps`
            return await process.wait()
        finally:
            self._input.close()
            with suppress(ProcessLookupError):
                await process.wait()
