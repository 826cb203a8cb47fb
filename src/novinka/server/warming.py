"""Loads or compiles the kernels before the first request, which would otherwise wait for seconds."""

import ctypes
import gc
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

from novinka.audience.forest import Forest, flattened
from novinka.demo import FIRST_READ, READER, sample_articles
from novinka.engine import Engine, facts
from novinka.model.feed import Item, Listing, Poll, Subscription
from novinka.ranking.recommend import RECOMMEND_METHODS
from novinka.store import Database, Log
from novinka.web.rendering import compile_templates

_SEARCH_MODELS = ("vector", "fuzzy", "lsi", "belief")  # those with kernels of their own


def warm(engine: Engine) -> None:
    """For this process, and any that is forked from it."""
    load_kernels()
    for story in engine.stories(limit=1):  # loads the real state, and fills its caches
        _ask(engine, story.articles[-1], READER)


def tidy_memory() -> None:
    """Once all is loaded."""
    gc.collect()
    gc.freeze()  # or each full collection would hold requests up, and copy the pages that processes share
    gc.set_threshold(10_000)  # the command line's would make one long pause out of many short ones
    with suppress(AttributeError):  # only glibc has it. Compiling or rebuilding leaves hundreds of megabytes free
        ctypes.CDLL(None).malloc_trim(0)


@cache
def load_kernels() -> None:
    """On a throwaway store, since the real one may be empty."""
    compile_templates()
    with TemporaryDirectory() as folder:
        _rehearse(f"{folder}/db")
    one_leaf = flattened({"tree_info": [{"tree_structure": {"leaf_value": 0}}]})
    Forest(one_leaf).effects(np.zeros((1, 1)))  # the sample is too small to learn a blend from


def _rehearse(target: str) -> None:
    with Engine.open(target) as writer, Engine.open(target) as follower:
        follower.follow()
        articles = sample_articles(datetime.now(UTC))
        ids = [article.id for article in articles]
        writer.add_articles(articles)
        writer.record({"reader": f"r{n}", "article": id, "region": "x"} for n in range(5) for id in ids[n::3])
        [feed] = writer.subscribe([Subscription("https://sample.invalid/")])  # nothing polls this store
        writer.deliver(Poll(feed, "https://sample.invalid/"), Listing("", "", [Item("", articles[0])]))
        writer.maintain()
        row = follower.front_page(READER).rows[0].id
        seen = {"reader": READER, "row": row, "shown": ids, "scrolled": True, "article": FIRST_READ}
        writer.record(seen | {"type": kind} for kind in ("impression", "row", "click", "star"))
        with closing(Database(target)) as database, Log(database).writing() as log:  # the sample's stories never merge
            log.append([facts.merge_fact(*[int(story.id) for story in writer.stories(limit=2)])])
        _ask(follower, FIRST_READ, READER)
        follower.shared().read_next(FIRST_READ)
        follower.rank(READER, ids)
        follower.topics()
        follower.story(follower.stories()[0].id)
        for method in RECOMMEND_METHODS:
            follower.recommend(READER, method=method)
        for model in _SEARCH_MODELS:
            follower.search("harbour bridge", model=model)
        writer.maintain(keep_articles=365)


def _ask(engine: Engine, article: str, reader: str) -> None:
    engine.read_next(article, reader=reader)
    engine.catch_up(article, reader=reader)
    engine.novelty(article, reader=reader)
    engine.recommend(reader)
    engine.timeline(article, reader=reader)
    engine.profile(reader)
    engine.front_page(reader)
    for query in ("harbour bridge", '"harbour bridge" AND NOT ferry'):
        engine.search(query, snippets=True)
