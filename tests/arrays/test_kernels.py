"""Cached kernels load without Numba's compiler. This needs a process of its own, in which none has run yet."""

import subprocess
import sys
from datetime import UTC, datetime

from novinka import Engine
from novinka.demo import FIRST_READ, sample_articles

PROBE = """
import sys
from novinka import Engine
with Engine.open(sys.argv[1]) as engine:
    print([pick.id for pick in engine.read_next(sys.argv[2], reader="ana")], "numba.np.arraymath" in sys.modules)
"""


def test_read_next_starts_without_the_compiler(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        engine.add_articles(sample_articles(datetime.now(UTC)))
        engine.record([{"reader": "ana", "article": FIRST_READ}])
        expected = [pick.id for pick in engine.read_next(FIRST_READ, reader="ana")]
    for _ in range(2):  # the first may have to compile
        run = subprocess.run([sys.executable, "-c", PROBE, tmp_path / "news.db", FIRST_READ], capture_output=True)
    assert run.stdout.decode().strip() == f"{expected} False", run.stderr
