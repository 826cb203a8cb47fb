"""Fuzz the named parsers with atheris, in the current folder: `fuzz.py NAME,NAME [libFuzzer's flags]`."""

import gc
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType

import atheris
from drills.parsers import PARSERS

from novinka import InputError

STEERING = ("formats", "model", "metrics", "text", "search", "ranking.page.cursor", "web.body")


def instrument():
    """Kernels are left alone, since Numba cannot compile instrumented code."""
    modules = tuple(f"novinka.{name}" for name in STEERING)
    for function in gc.get_objects():
        is_ours = type(function) is FunctionType and function.__globals__.get("__name__", "").startswith(modules)
        if is_ours and "kernel" not in function.__globals__ and "<locals>" not in function.__qualname__:
            atheris.instrument_func(function)


def main(names, *flags):
    def run(data):
        with suppress(InputError):
            chosen[sum(data[:1]) % len(chosen)][0](data[1:])

    chosen, corpus = [PARSERS[name] for name in names.split(",")], Path("corpus")
    corpus.mkdir(exist_ok=True)
    for number, (_, seeds) in enumerate(chosen):
        for n, seed in enumerate(seeds):
            (corpus / f"{number}-{n}").write_bytes(data := bytes([number]) + seed)
            run(data)  # so that compiling is not taken for a hang
    instrument()
    atheris.Setup([sys.argv[0], str(corpus), *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
