"""python -m benchmarks [--data FOLDER] [NAME ...]: print each figure, and save them all as JSON."""

import argparse
import json
import os
import platform
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted(path.stem for path in HERE.glob("[a-z]*.py") if "\ndef run(data" in path.read_text())

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, default=Path("data"), help="laid out as in docs/benchmarks.md")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; default: all")
arguments = parser.parse_args()
if not arguments.data.is_dir():
    parser.error(f"there is no folder {arguments.data}; name yours, as in `make bench DATA=folder`")
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"no benchmark is named {', '.join(unknown)}")

started, results = datetime.now(UTC), {}
for name in arguments.names or NAMES:
    print(f"\n{name}", flush=True)
    results[name] = []
    for figure in import_module(f"benchmarks.{name}").run(arguments.data.resolve()):
        target = f">= {figure.at_least}" if figure.at_least is not None else f"<= {figure.at_most}"
        verdict = {True: f"met ({target})", False: f"MISSED ({target})", None: ""}[figure.met]
        print(f"  {figure.name:<68}{figure.value:>12,.2f} {figure.unit:<11}{verdict}", flush=True)
        results[name].append(figure._asdict() | {"met": figure.met})

path = HERE / "results" / f"{started:%Y%m%d-%H%M%S}.json"
path.parent.mkdir(exist_ok=True)
machine = {"platform": platform.platform(), "python": platform.python_version(), "cores": os.cpu_count()}
path.write_text(json.dumps({"machine": machine, "results": results}, indent=2, default=float))
print(f"\nSaved in {path}")
