"""From the days' models to the answer: labelled topics, storylines and findings."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from msgspec.structs import asdict

from novinka.model.topics import Day, DayTopic, Dynamics, Link, Storyline
from novinka.topics import calendar
from novinka.topics.days import DayModel
from novinka.topics.labels import CONSULTED, Labeller, by_topic
from novinka.topics.ranks import TOP_TERMS
from novinka.topics.storylines import Course, findings, join

LISTED = 50  # headlines of each topic


def dynamics(
    labeller: Labeller, days: Sequence[calendar.Day], models: Sequence[DayModel | None], threshold: float
) -> Dynamics:
    """`models` has one entry per day, with terms numbered as in the corpus."""
    graph = join(models, threshold)
    dates, docs = [day.date for day in days], [day.docs for day in days]
    fitted = [(of_day, model) for of_day, model in zip(docs, models, strict=True) if model]
    members = [group for of_day, m in fitted for group in by_topic(of_day, m.topic_of, m.strength).values()]
    terms = [row[:TOP_TERMS] for _, model in fitted for row in model.terms]
    weights = [row[:TOP_TERMS] for _, model in fitted for row in model.weights]
    storyline_of = {topic: i for i, course in enumerate(graph.storylines) for topic in course.topics.tolist()}

    def topic(number: int) -> DayTopic:
        named = labeller.topic(number, terms[number], members[number], LISTED)
        on, novelty = dates[graph.day[number]], _value(graph.novelty[number])
        return DayTopic(**asdict(named), date=on, novelty=novelty, storyline=storyline_of.get(number))

    def storyline(number: int, course: Course) -> Storyline:
        own = course.topics.tolist()
        distinct, places = np.unique(np.concatenate([terms[t] for t in own]), return_inverse=True)
        mass = np.bincount(places, np.concatenate([weights[t] * len(members[t]) for t in own]))
        articles = np.concatenate([members[t] for t in own])
        spread = articles[:: -(-len(articles) // CONSULTED)]
        per_day = zip(course.days.tolist(), course.sizes.tolist(), course.novelty.tolist(), strict=True)
        return Storyline(
            number,
            *labeller.name(distinct[(-mass).argsort(kind="stable")[:TOP_TERMS]], spread),
            size=len(articles),
            days=[Day(dates[day], size, _value(novelty)) for day, size, novelty in per_day],
            topics=own,
            articles=[labeller.corpus.catalog.id_of(doc) for doc in articles.tolist()],
        )

    def day(number: int) -> Day:
        novelty = graph.novelty[graph.day == number]
        return Day(dates[number], len(docs[number]), _value(novelty.mean()) if len(novelty) else None)

    return Dynamics(
        start=dates[0],
        end=dates[-1],
        threshold=threshold,
        **findings(graph)._asdict(),
        storylines=[storyline(number, course) for number, course in enumerate(graph.storylines)],
        days=list(map(day, range(len(dates)))),
        topics=list(map(topic, range(len(members)))),
        links=[Link(*link) for link in graph.links],
    )


def _value(novelty: float) -> float | None:
    return None if isnan(novelty) else float(novelty)
