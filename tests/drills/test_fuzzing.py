"""No input crashes or hangs a parser, with Numba checking every index."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from drills.parsers import PARSERS

NEED_ALL_KERNELS = ("search", "articles_to_verdicts")  # minutes of compiling, so only in the full drill


def pytest_generate_tests(metafunc):
    together = ",".join(name for name in PARSERS if name not in NEED_ALL_KERNELS)
    is_full = metafunc.config.getoption("--full")
    metafunc.parametrize("names", list(PARSERS) if is_full else [together], ids=None if is_full else ["together"])


def test_fuzzing(names, size, missing, tmp_path, pytestconfig):
    if not find_spec("atheris"):
        missing("atheris")
    environment = os.environ | {
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_CACHE_DIR": str(pytestconfig.cache.mkdir("checked-kernels")),  # the usual cache has them unchecked
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    effort = size(["-runs=3000", "-seed=1"], ["-max_total_time=60"])
    command = [sys.executable, "-m", "drills.fuzz", names, *effort, "-timeout=60", "-print_final_stats=1"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, f"the input is in {tmp_path}\n{run.stdout[-4000:]}\n{run.stderr[-2000:]}"
    executions = int(re.search(r"number_of_executed_units: (\d+)", run.stderr)[1])
    print(f"\n{names}: {executions:,} executions")
