"""The real Newsboat, 2.24 or later, against `novinka serve`. NEWSBOAT may name the program."""

import os
import pty
import shutil
import subprocess
import threading
from contextlib import suppress

import httpx
import pytest
from servers import NOVINKA, eventually, serving

from novinka.model.inbox import Selection, Stream

NEWSBOAT = os.environ.get("NEWSBOAT") or shutil.which("newsboat")


def drain(terminal):
    with suppress(OSError):
        while os.read(terminal, 65_536):
            pass


def test_newsboat_syncs_and_marks_read_and_unread(engine, store, covered, tmp_path):
    if not NEWSBOAT:
        pytest.skip("Newsboat is not installed")
    ana = engine.account("ana")
    password = subprocess.check_output([*NOVINKA, "--db", store, "users", "app-password", "ana"], text=True).strip()
    (tmp_path / "urls").touch()
    command = [NEWSBOAT, "-C", tmp_path / "config", "-u", tmp_path / "urls", "-c", tmp_path / "cache.db"]
    env = {"HOME": str(tmp_path), "TERM": "xterm", "LANG": "C.UTF-8", "PATH": os.environ["PATH"]}

    def synced():
        return subprocess.check_output([*command, "-x", "reload", "print-unread"], env=env, text=True).strip()

    def unread():
        ids = engine.item_ids(ana, Selection(Stream(state="unread")), limit=10).ids
        return {item.article.source for item in engine.items(ana, ids)}

    def toggle(place, expected):
        """As a person does it: go to a feed, open it, and press N."""
        terminal, theirs = pty.openpty()
        with subprocess.Popen(command, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as newsboat:
            threading.Thread(target=drain, args=(terminal,), daemon=True).start()
            try:
                os.write(terminal, b"j" * place + b"oN")
                eventually(lambda: unread() == expected, 30)
                os.write(terminal, b"Q")
                newsboat.wait(30)
            finally:
                newsboat.kill()
        os.close(theirs)
        os.close(terminal)

    with serving(store, tmp_path) as server:
        assert httpx.get(f"{server.url}/api/greader.php", trust_env=False).headers["Date"]
        (tmp_path / "config").write_text(
            f'urls-source "freshrss"\nfreshrss-url "{server.url}/api/greader.php"\nfreshrss-login "ana"\n'
            f'freshrss-password "{password}"\nfreshrss-show-special-feeds no\nbind-key j down\nbind-key o open\n'
        )
        assert synced() == "3 unread articles"  # of the feeds Copy, Farm, Rewrite, Update and Wire
        toggle(4, {"Update", "Farm"})
        toggle(0, {"Copy", "Update", "Farm"})
        engine.record_as(ana, [{"type": "click", "article": "https://farm.example/0"}])
        assert synced() == "2 unread articles"
        assert password not in server.log.read_text()
