"""What other readers opened around the articles that this one opened.

No table of pairs is kept. The ring of clicks is walked from each article's latest clicks, at a bounded cost.
"""

import math
from typing import NamedTuple

import numpy as np

from novinka.arrays import SLOTS, Array, kernel
from novinka.audience.clicks import ERASED, RING, Clicks
from novinka.audience.steps import DAY, HALF_LIFE, HOUR, VISIT_GAP

# The published method.
WINDOW = 2 * DAY
HISTORY, VISITORS, NEIGHBOURS = 30, 1_000, 30  # of the reader's articles; of each one's clicks; on each side of those

# Our own kinds of vote, for the article that came: next after the reader's last one; next, from those who came the
# same way; soon after any of their last few; shortly before those; anywhere near any of their recent ones.
SIGNALS = ("next", "same_path", "soon", "before", "together")
NEXT, SAME_PATH, SOON, BEFORE, TOGETHER = range(len(SIGNALS))
RECENT, LAST_FEW, AROUND = 12, 3, 4
FOLLOWED = (600, 150, 100, 40)  # clicks read, for the reader's last article, the one before it, and so on
DOUBT = 5.0  # votes that go to whatever is popular


class Votes(NamedTuple):
    articles: Array  # those with any
    table: Array  # a row for each of those, and a column for each of SIGNALS
    totals: Array
    row_of: Array  # borrowed zeros, one for every article

    def signals(self, articles: Array, popularity: Array) -> Array:
        """The log of how much likelier each article is, by each kind of vote, than its popularity says."""
        return _lifts(*self, articles, popularity)


def covisitation(clicks: Clicks, articles: Array, times: Array, now: float) -> Array:
    """Das et al.'s score of every article, for a reader who opened these, newest first."""
    scores, recent = np.zeros(len(clicks.of_article)), articles[times >= now - WINDOW][:HISTORY]
    _covisit(clicks.ring.array, clicks.oldest, clicks.of_article.array[recent], now, scores)
    return scores


def votes(clicks: Clicks, reader: int, articles: Array, effort: float = 1.0) -> Votes:
    """For a reader who opened these, newest first. Less `effort` reads fewer clicks."""
    ring, newest, row_of = clicks.ring.array, clicks.of_article.array, SLOTS.zeros(len(clicks.of_article))
    return Votes(*_vote(ring, clicks.oldest, newest, reader, articles[:RECENT], effort, row_of), row_of)


@kernel
def _covisit(ring: Array, oldest: int, newest: Array, now: float, scores: Array) -> None:
    articles, counts = np.empty(2 * VISITORS * NEIGHBOURS, np.int32), np.empty(2 * VISITORS * NEIGHBOURS)
    for link in newest:
        pairs, total = 0, 1e-300
        for _ in range(VISITORS):
            if link < oldest:
                break
            click = ring[link % RING]
            link = click.same_article
            for forward in (False, True):
                near = click.after if forward else click.before
                for _ in range(NEIGHBOURS):
                    if near < oldest or click.reader == ERASED:
                        break
                    other = ring[near % RING]
                    if abs(other.time - click.time) > WINDOW:
                        break
                    articles[pairs] = other.article
                    counts[pairs] = math.exp2(min(max(other.time, click.time) - now, 0.0) / HALF_LIFE)
                    total += counts[pairs]
                    pairs += 1
                    near = other.after if forward else other.before
        for pair in range(pairs):
            scores[articles[pair]] += counts[pair] / total


@kernel
def _vote(
    ring: Array, oldest: int, of_article: Array, reader: int, own: Array, effort: float, row_of: Array
) -> tuple[Array, Array, Array]:
    voted, count = np.empty(2 * AROUND * (sum(FOLLOWED) + RECENT * FOLLOWED[-1]), np.int32), 0
    table, totals = np.empty((len(voted), len(SIGNALS)), np.float32), np.zeros(len(SIGNALS))
    for back in range(len(own)):
        link, newest = of_article[own[back]], -np.inf
        for _ in range(int(effort * FOLLOWED[min(back, len(FOLLOWED) - 1)])):
            if link < oldest:
                break
            click = ring[link % RING]
            link = click.same_article
            if click.reader in (reader, ERASED):
                continue
            newest = max(newest, click.time)
            weight = 1 / (1 + (newest - click.time) / (HOUR / 2))  # a page's links change by the hour
            shared = 0.0  # how much of the way here was the reader's too
            for forward in (False, True):
                near = click.after if forward else click.before
                for distance in range(1, AROUND + 1):
                    if near < oldest:
                        break
                    other = ring[near % RING]
                    if not row_of[other.article]:
                        voted[count], table[count] = other.article, 0
                        count = row_of[other.article] = count + 1
                    near, cast = other.after if forward else other.before, table[row_of[other.article] - 1]
                    cast[TOGETHER] += 1 / (2 + back)
                    totals[TOGETHER] += 1 / (2 + back)
                    if back >= LAST_FEW or abs(other.time - click.time) >= VISIT_GAP:
                        continue
                    kind, vote = SOON if forward else BEFORE, weight / (distance * (1 + back))
                    cast[kind] += vote
                    totals[kind] += vote
                    if back == 0 and not forward:
                        for earlier in range(1, min(len(own), AROUND + 1)):
                            shared += (own[earlier] == other.article) / (distance * earlier)
                    elif back == 0 and distance == 1:
                        cast[NEXT] += weight
                        totals[NEXT] += weight
                        cast[SAME_PATH] += weight * shared
                        totals[SAME_PATH] += weight * shared
    for article in voted[:count]:
        row_of[article] = 0
    return voted[:count], table[:count], totals


@kernel
def _lifts(voted: Array, table: Array, totals: Array, row_of: Array, articles: Array, popularity: Array) -> Array:
    for row, article in enumerate(voted):
        row_of[article] = row + 1
    lifts, unvoted = np.empty((len(SIGNALS), len(articles))), np.log(DOUBT / (totals + DOUBT))
    for i, article in enumerate(articles):
        for kind in range(len(SIGNALS)):
            cast = table[row_of[article] - 1, kind] if row_of[article] else 0.0
            lifts[kind, i] = (
                math.log((cast / popularity[i] + DOUBT) / (totals[kind] + DOUBT)) if cast else unvoted[kind]
            )
    for article in voted:
        row_of[article] = 0
    return lifts
