"""What the engine has learned of one reader, for them to see."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from novinka.arrays import Array
from novinka.audience.interest import subject_name
from novinka.corpus.catalog import SECOND
from novinka.engine import facts
from novinka.engine.calls.core import Core, clock
from novinka.engine.state import State
from novinka.model import Event, fields
from novinka.model.views import Coverage, Interest, Profile
from novinka.ranking.scene import Taste
from novinka.topics import current
from novinka.topics.labels import Labeller, by_topic

INTERESTS, DEEPEST, UNTOUCHED = 10, 8, 6
CONSULTED = 8  # of a topic's purest articles, for the spelling of its words


class Profiling(Core):
    def profile(self, reader: str, *, at: datetime | None = None) -> Profile:
        """Topics are those of the recent articles, as `maintain` last fitted them."""
        now = clock(at)
        with self._replica.lock:
            state, passage = self._passage_at(now)
            corpus, person = state.corpus, self._reader(state, reader)
            taste = Taste(state.scene(passage, now / SECOND), state.history.readers.find(fields.name("reader", reader)))
            topics, story_of = _topics(state, passage.visible), state.stories.of_doc.array
            counts = {
                topic: (
                    len(set(story_of[docs].tolist())),
                    len(set(story_of[docs[person.knowledge.has(docs)]].tolist())),
                )
                for topic, docs in topics.items()
            }
            covered = sorted((t for t in topics if counts[t][1]), key=lambda t: -counts[t][1] / counts[t][0])
            untouched = sorted((t for t in topics if not counts[t][1]), key=lambda t: -counts[t][0])

            def coverage(topic: int) -> Coverage:
                assert state.topics.model
                labeller = Labeller(corpus, lambda _, docs: int(docs[0]))
                label, words, headline = labeller.name(state.topics.model.top[0][topic], topics[topic][:CONSULTED])
                return Coverage(label or headline, words, *counts[topic])

            return Profile(
                read=len(set(corpus.catalog.article.array[person.knowledge.whole(corpus)].tolist())),
                interests=_interests(state, taste, passage.visible),
                topics=len(topics),
                covered=len(covered),
                depth=sum(counts[t][1] for t in covered) / max(sum(counts[t][0] for t in covered), 1),
                deepest=list(map(coverage, covered[:DEEPEST])),
                untouched=list(map(coverage, untouched[:UNTOUCHED])),
                muted_sources=sorted(person.muted_sources),
                muted_words=sorted(person.muted_words),
            )

    def history(self, reader: str) -> Iterator[Event]:
        """One reader's events, in log order."""
        for entries in self._replica.log.read(kind=facts.EVENT, subject=fields.name("reader", reader)):
            yield from (facts.read_event(entry.body) for entry in entries)


def _topics(state: State, visible: Array) -> dict[int, Array]:
    model, docs = state.topics.model, current.nearest_in_time(state.corpus, visible)
    if model is None or not len(docs):
        return {}
    mixtures = model.mixtures(state.corpus, docs)
    strength = mixtures.max(axis=1)
    return by_topic(docs, np.where(strength > 0, mixtures.argmax(axis=1), -1), strength)


def _interests(state: State, taste: Taste, visible: Array) -> list[Interest]:
    subjects, opened = np.unique(taste.subjects[visible[taste.docs]], return_counts=True)
    found = [
        Interest(name, "source" if subject % 2 else "category", count, float(taste.lifts[subject]))
        for subject, count in zip(subjects.tolist(), opened.tolist(), strict=True)
        if (name := subject_name(state.corpus.catalog, subject))
    ]
    return sorted(found, key=lambda interest: -interest.lift)[:INTERESTS]
