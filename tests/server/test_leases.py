"""Work that runs in one place at a time, and moves on."""

import asyncio
import math
import subprocess
import sys
import time
from contextlib import closing, nullcontext

from servers import eventually

from novinka import Engine
from novinka.server import background
from novinka.store import Database
from novinka.store.leases import Hold, lease

HOLD = """
import sys
from novinka.store import Database
from novinka.store.leases import lease
with lease(Database(sys.argv[1]), "fitting", 2) as ours:
    print(bool(ours), flush=True)
    sys.stdin.read()
"""


def test_a_lease_is_renewed_for_its_one_holder(target):
    with closing(Database(target)) as database:
        with lease(database, "work", 2) as first:
            time.sleep(2.2)
            with lease(database, "work") as second, lease(database, "other work") as third:
                assert list(map(bool, (first, second, third))) == [True, False, True]
        with lease(database, "work") as next_one:
            assert next_one


def test_fitting_waits_for_its_holder_and_moves_on_when_that_dies(target, monkeypatch):
    fits = []
    monkeypatch.setattr(Engine, "_maintain_topics", lambda self, now: fits.append(now))
    command = [sys.executable, "-c", HOLD, target]
    with Engine.open(target) as engine, subprocess.Popen(command, stdin=-1, stdout=-1) as holder:
        assert holder.stdout.readline() == b"True\n"
        engine.maintain()
        assert not fits
        holder.kill()
        eventually(lambda: engine.maintain() or fits)


def test_fitting_stops_once_its_lease_has_lapsed(target, monkeypatch):
    fits, hold = [], Hold()

    def outlast_the_lease(self, now):
        fits.append("topics")
        hold.until = 0

    hold.until = math.inf
    monkeypatch.setattr("novinka.engine.calls.maintaining.lease", lambda *_: nullcontext(hold))
    monkeypatch.setattr(Engine, "_maintain_topics", outlast_the_lease)
    monkeypatch.setattr(Engine, "_maintain_search", lambda self, now: fits.append("search"))
    with Engine.open(target) as engine:
        engine.maintain()
    assert fits == ["topics"]


def test_a_server_that_cannot_renew_its_lease_stops_polling_until_it_can(target, monkeypatch):
    monkeypatch.setattr(background, "POLLING_TERM", 0.5)
    monkeypatch.setattr(background, "LOOK_EVERY", 0.02)

    async def scenario(database):
        stop, changes = asyncio.Event(), asyncio.Queue()

        async def poll(stop):
            changes.put_nowait("began")
            try:
                await stop.wait()
            finally:
                changes.put_nowait("ended")

        server = asyncio.create_task(background.poll_in_turn(target, poll, stop))
        assert await changes.get() == "began"
        with database.writing():
            assert await changes.get() == "ended"
        assert await changes.get() == "began"
        stop.set()
        await server

    with closing(Database(target)) as database:
        asyncio.run(asyncio.wait_for(scenario(database), 50))
