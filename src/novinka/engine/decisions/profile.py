"""One reader's profile: their interests, and how deep into each topic they have read."""

import numpy as np

from novinka.arrays import Array
from novinka.audience.interest import subject_name
from novinka.engine.state import State
from novinka.model.views import Coverage, Interest, Profile
from novinka.novelty import Reader
from novinka.ranking.scene import Taste
from novinka.topics import current
from novinka.topics.labels import Labeller, by_topic

INTERESTS, DEEPEST, UNTOUCHED = 10, 8, 6
CONSULTED = 8  # of a topic's purest articles, for the spelling of its words


def profile_of(state: State, visible: Array, person: Reader, taste: Taste) -> Profile:
    corpus = state.corpus
    topics, story_of = _topics(state, visible), state.stories.of_doc.array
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
        interests=_interests(state, taste, visible),
        topics=len(topics),
        covered=len(covered),
        depth=sum(counts[t][1] for t in covered) / max(sum(counts[t][0] for t in covered), 1),
        deepest=list(map(coverage, covered[:DEEPEST])),
        untouched=list(map(coverage, untouched[:UNTOUCHED])),
        muted_sources=sorted(person.muted_sources),
        muted_words=sorted(person.muted_words),
    )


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
