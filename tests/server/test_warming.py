"""No request waits for a kernel. This needs a process of its own, in which none has run yet."""

import subprocess
import sys
from datetime import UTC, datetime
from typing import get_args

from numba.core.registry import CPUDispatcher

from novinka import Engine
from novinka.demo import FIRST_READ, sample_articles
from novinka.model.search import SearchModel
from novinka.ranking.recommend import RECOMMEND_METHODS
from novinka.server.warming import warm


def test_every_kernel_is_loaded_before_the_first_request(tmp_path):
    run = subprocess.run([sys.executable, __file__, tmp_path / "news.db"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def loaded():
    """How many forms each kernel has, less those that another calls: they are loaded as a part of it."""
    forms = {}
    for name, module in list(sys.modules.items()):
        if name.startswith("novinka."):
            own = {k: v for k, v in vars(module).items() if isinstance(v, CPUDispatcher) and v.__module__ == name}
            inner = {called for kernel in own.values() for called in kernel.py_func.__code__.co_names}
            forms |= {f"{name}.{k}": len(v.signatures) for k, v in own.items() if v.signatures or k not in inner}
    return forms


def use(engine):
    engine.add_articles(sample_articles(datetime.now(UTC)))
    for reader in ("ana", "ana", "ben"):
        page = engine.front_page(reader, rows=1)
        clicked = {"reader": reader, "row": page.rows[0].id, "article": FIRST_READ}
        engine.record([clicked | {"type": "row", "scrolled": False}, clicked, clicked | {"type": "catch_up"}])
        engine.front_page(reader, cursor=page.cursor)
        engine.shared().read_next(FIRST_READ, reader=reader)
    for method in RECOMMEND_METHODS:
        engine.recommend("ana", method=method)
        engine.rank("nobody", [FIRST_READ], method=method)
    for model in get_args(SearchModel):
        engine.search("bridge closed", model=model, reader="ana", snippets=True)
    engine.search('"harbour bridge" -ferry', only_new=True, reader="ana", one_per_story=True, feedback=3)
    engine.dynamics()


if __name__ == "__main__":
    with Engine.open(sys.argv[1]) as engine:
        warm(engine)
        before = loaded()
        use(engine)
    late = [name for name, forms in loaded().items() if not forms or forms != before.get(name)]
    assert not late, late
