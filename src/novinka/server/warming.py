"""Loads or compiles the kernels before the first request, which would otherwise wait for seconds."""

from datetime import UTC, datetime
from tempfile import TemporaryDirectory

from novinka.demo import FIRST_READ, READER, sample_articles
from novinka.engine import Engine
from novinka.web.rendering import compile_templates


def warm(engine: Engine) -> None:
    """Kernels belong to the process, so a throwaway store warms them even if the real one is empty."""
    compile_templates()
    with TemporaryDirectory() as folder, Engine.open(f"{folder}/db") as writer, Engine.open(f"{folder}/db") as follower:
        follower.follow()
        articles = sample_articles(datetime.now(UTC))
        ids = [article.id for article in articles]
        writer.add_articles(articles)
        writer.record({"reader": f"r{n}", "article": id, "region": "x"} for n in range(5) for id in ids[n::3])
        writer.record([{"reader": READER, "article": FIRST_READ}, {"reader": READER, "shown": ids}])
        writer.maintain()
        _ask(follower, FIRST_READ, READER)
        follower.rank(READER, ids)
        follower.topics()
        follower.story(follower.stories()[0].id)
    for story in engine.stories(limit=1):  # loads the real state, and fills its caches
        _ask(engine, story.articles[-1], READER)


def _ask(engine: Engine, article: str, reader: str) -> None:
    engine.read_next(article, reader=reader)
    engine.catch_up(article, reader=reader)
    engine.novelty(article, reader=reader)
    engine.recommend(reader)
    engine.timeline(article, reader=reader)
    engine.profile(reader)
    engine.front_page(reader)
    for query in ("harbour bridge", '"harbour bridge" AND NOT ferry'):
        engine.search(query)
