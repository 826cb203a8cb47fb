"""Loads or compiles the kernels before the first request, which would otherwise wait for seconds."""

from datetime import UTC, datetime

from novinka.demo import FIRST_READ, READER, sample_articles
from novinka.engine import Engine


def warm(engine: Engine) -> None:
    """Kernels belong to the process, so a throwaway store warms them even if the real one is empty."""
    with Engine.open(":memory:") as sample:
        sample.add_articles(sample_articles(datetime.now(UTC)))
        sample.record([{"reader": READER, "article": FIRST_READ}])
        sample.read_next(FIRST_READ, reader=READER)
        sample.catch_up(FIRST_READ, reader=READER)
        sample.novelty(FIRST_READ, reader=READER)
        sample.stories()
    for story in engine.stories(limit=1):  # loads the real state, and finishes its index
        engine.read_next(story.articles[-1])
