"""The named signals. Serving and the saving of samples both read them here. Most are logs, so that they add up."""

import math

import numpy as np

from novinka.arrays import SLOTS, Array, inline, kernel
from novinka.audience import content, covisits, sightings, trends
from novinka.audience.interest import subject_count, subjects_of
from novinka.audience.steps import DAY, HOUR, WEEK
from novinka.novelty import Knowledge
from novinka.novelty.published import published_novelty
from novinka.ranking.scene import Scene, Taste

# Those that need no crowd, and are cheap enough for the whole shelf.
OWN = ("age", "coverage", "quiet", "interest", *content.SIGNALS)
_PERSONAL = ("region", "opened", "story_opened", "subject_share", "subject_lately")
_CONTEXT = ("gap", "visit", "history", "candidates")  # the same for every candidate
SIGNALS = (*OWN, *trends.SIGNALS, *covisits.SIGNALS, *sightings.SIGNALS, *_PERSONAL, *_CONTEXT, "topic_novelty")
PLACE = {name: place for place, name in enumerate(SIGNALS)}

FRESH_FOR, STALE_AFTER = 6 * HOUR, 4 * DAY  # age counts by its log at first, and then by the day
REGIONAL_DOUBT = 30.0  # clicks that go to whatever is popular everywhere
TOPICAL = 20  # of the reader's last articles, against which a topic is new


def own_signals(scene: Scene, taste: Taste, docs: Array) -> Array:
    """A row for each of OWN. Age runs only to the newest article, so that an old archive has fresh ones too."""
    catalog, shelf = scene.corpus.catalog, scene.shelf
    rows = _own(
        docs, subjects_of(catalog, docs), float(min(scene.now, shelf.newest + HOUR)), catalog.published.array,
        catalog.source.array, scene.stories.of_doc.array, shelf.outlets, shelf.quietness, np.log(taste.lifts),
    )  # fmt: skip
    rows[4:] = scene.audience.profiles.signals(scene.stories, taste.docs, docs)
    return rows


def signals(scene: Scene, taste: Taste, docs: Array) -> Array:
    """A row for each of SIGNALS, and a column for each doc. Topic novelty has no fixed weight, and is left at 0."""
    audience, catalog, story_of = scene.audience, scene.corpus.catalog, scene.stories.of_doc.array
    articles, times = catalog.article.array[docs], taste.times
    last_visit = float(times[taste.visit]) if taste.visit < len(times) else -np.inf
    trending, popularity = audience.trends.signals(articles, scene.now, taste.visit > 0, last_visit)
    personal = _personal(
        articles, story_of[docs], subjects_of(catalog, docs), popularity, *taste.regional,
        catalog.article.array[taste.docs], story_of[taste.docs], taste.subjects,
        SLOTS.zeros(max(len(catalog.ids), len(story_of), subject_count(catalog))),
    )  # fmt: skip
    gap = min(max(scene.now - times[0], 0), WEEK) if len(times) else WEEK
    context = np.log1p([gap // 60, taste.visit, len(times), len(docs), 0])[:, None].repeat(len(docs), axis=1)
    voted, tired = (
        taste.votes.signals(articles, popularity),
        audience.sightings.signals(taste.reader, articles, scene.now),
    )
    return np.concatenate(
        (own_signals(scene, taste, docs), trending, voted, tired, personal, context), dtype=np.float32
    )


def topic_novelty(scene: Scene, taste: Taste, docs: Array) -> Array | float:
    """By the `topic-rank` method; 0 with no topics or no history."""
    if not (len(taste.docs) and (model := scene.topics.model)):
        return 0
    return published_novelty("topic-rank", scene.corpus, model, docs, Knowledge(np.sort(taste.docs[:TOPICAL])))


@kernel
def _own(
    docs: Array, subjects: Array, now: float, published: Array, source: Array, story_of: Array, outlets: Array,
    quietness: Array, interests: Array,
) -> Array:  # fmt: skip
    rows = np.empty((len(OWN), len(docs)), np.float32)
    for i, doc in enumerate(docs):
        covering, age = outlets[story_of[doc]], max(now - published[doc], 0.0)
        rows[0, i] = np.log(np.float32(1 + age / FRESH_FOR)) + min(age / STALE_AFTER, 4.0)
        rows[1, i] = math.log(covering) if covering > 1 else 0
        rows[2, i], rows[3, i] = quietness[source[doc]], interests[subjects[i]]
    return rows


@inline
def _counts(values: Array, among: Array, slots: Array) -> Array:
    """How often each value is among those."""
    counts = np.empty(len(values), np.int64)
    for value in among:
        slots[value] += 1
    for i, value in enumerate(values):
        counts[i] = slots[value]
    for value in among:
        slots[value] = 0
    return counts


@kernel
def _personal(
    articles: Array, stories: Array, subjects: Array, popularity: Array, regional: Array, weights: Array,
    liked: Array, liked_stories: Array, liked_subjects: Array, slots: Array,
) -> Array:  # fmt: skip
    out, all_regional = np.zeros((len(_PERSONAL), len(articles)), np.float32), weights.sum()
    opened, in_story = _counts(articles, liked, slots), _counts(stories, liked_stories, slots)
    in_subject = _counts(subjects, liked_subjects, slots)
    for i in range(len(articles)):
        nearby = 0.0
        for click in range(len(regional)):
            if regional[click] == articles[i]:
                nearby += weights[click]
        out[0, i] = math.log((nearby / popularity[i] + REGIONAL_DOUBT) / (all_regional + REGIONAL_DOUBT))
        out[1, i], out[2, i] = opened[i], math.log1p(in_story[i] - opened[i])
        out[3, i] = in_subject[i] / (len(liked) + 1)
        for back in range(min(len(liked), 8)):
            out[4, i] += (liked_subjects[back] == subjects[i]) / (back + 1)
    return out
