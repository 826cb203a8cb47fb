"""Drills: the product under failures and hostile sizes. `make test` runs them small, and `make drills` in full."""

import pytest

from novinka.engine import follower, replica
from novinka.store import checkpoints


@pytest.fixture
def size(request):
    """Chooses between a quick value and a full one."""
    return lambda quick, full: full if request.config.getoption("--full") else quick


@pytest.fixture
def in_miniature(monkeypatch):
    """A small store behaves as a large one: checkpoints are frequent, files are extended, and replays save midway."""
    monkeypatch.setattr(checkpoints, "OWN_FILE_FROM", 4096)
    monkeypatch.setattr(checkpoints, "_BLOCK", 8192)
    monkeypatch.setattr(replica, "_LEAST_REWRITTEN", 2000)
    monkeypatch.setattr(follower, "SPILL", 10_000)
    monkeypatch.setattr("novinka.store.log.BATCH_ENTRIES", 20)
