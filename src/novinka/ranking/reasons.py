"""Why a pick is where it is, in plain words, from the signals that lifted it above the other candidates."""

from typing import NamedTuple

import numpy as np

from novinka.audience.interest import subject_name, subjects_of
from novinka.ranking.blend import Blended
from novinka.ranking.scene import Scene
from novinka.ranking.signals import OWN, PLACE, SIGNALS

NONE = "Nothing marks it out from the others"
LEAST_EFFECT, RUNNER_UP = 0.05, 0.5  # a second reason is given if it has this share of the first one's effect
CROWD = 20  # readers. Among fewer, "read by people who read what you do" would tell what one of them has read
_COUNTED = 10_000  # the newest readers, among whom a crowd is looked for


class Reason(NamedTuple):
    words: str
    prefixes: tuple[str, ...]  # of the signals whose effects it speaks for
    witness: str  # the words are true only if this signal lies between the next two
    least: float
    most: float = np.inf


REASONS = (
    Reason("popular right now", ("clicks_", "alike_", "idle"), "clicks_1h", 2.0),
    Reason("widely read", ("clicks_", "alike_", "idle"), "clicks_1w", 2.0),
    Reason("often opened when it is shown", ("rate_", "pull_", "shown_1", "shown_6"), "rate_6h", 0.1),
    Reason("popular in your region", ("region",), "region", 0.2),
    Reason("opened next by people who read what you just did", ("next", "same_path", "soon", "before"), "soon", 0.2),
    Reason("read by people who read what you do", ("together",), "together", 0.2),
    Reason("you read {subject} more than most", ("interest", "subject_"), "interest", 0.15),
    Reason("close to what you have been reading", ("content",), "content", 0.7),
    Reason("covered by {outlets} outlets", ("coverage",), "coverage", 0.5),
    Reason("from a source that seldom publishes", ("quiet",), "quiet", 0.01),
    Reason("among the latest", ("age", "running", "since_visit"), "age", 0, 1.85),
)
_MEMBERS = np.array([[name.startswith(reason.prefixes) for name in SIGNALS] for reason in REASONS], np.float32)
_WITNESSES = [PLACE[reason.witness] for reason in REASONS]
_OF_OTHERS = np.array([reason.witness not in OWN for reason in REASONS])
_LEAST, _MOST = np.array([(reason.least, reason.most) for reason in REASONS]).T[:, :, None]


def may_tell_of_others(scene: Scene) -> bool:
    """Whether any reason may say what other readers did. Those who are erased, or have only looked, hide nobody."""
    return bool(np.count_nonzero(scene.history.newest.array[-_COUNTED:] >= 0) >= CROWD)


def reasons(scene: Scene, found: Blended, places: list[int]) -> list[str]:
    """For the docs at these places among those found."""
    if not places:
        return []
    effects = _MEMBERS @ (found.effects[:, places] - found.effects.mean(axis=1, keepdims=True))
    witnesses = found.signals[:, places][_WITNESSES]
    effects[(witnesses < _LEAST) | (witnesses > _MOST)] = 0
    if not may_tell_of_others(scene):
        effects[_OF_OTHERS] = 0
    effects[1, effects[0] > 0] = 0  # the second only stands in for the first
    orders = (-effects).argsort(axis=0, kind="stable")[:2].T.tolist()
    sentences = []
    for doc, lifts, order in zip(found.docs[places].tolist(), effects.T.tolist(), orders, strict=True):
        least = max(LEAST_EFFECT, RUNNER_UP * lifts[order[0]])
        parts = [in_words(scene, doc, REASONS[i].words) for i in order if lifts[i] >= least]
        if scene.boosts is not None and scene.boosts[doc] > 1:
            parts.insert(0, "promoted by the editors")
        sentence = "; ".join(parts) or NONE
        sentences.append(sentence[0].upper() + sentence[1:])
    return sentences


def in_words(scene: Scene, doc: int, template: str) -> str:
    """With the doc's {subject} and its story's {outlets} filled in."""
    if "{" not in template:
        return template
    catalog = scene.corpus.catalog
    subject = subject_name(catalog, int(subjects_of(catalog, np.array([doc]))[0]))
    return template.format(
        subject=f"“{subject}”" if subject else "such articles",
        outlets=scene.shelf.outlets[scene.stories.of_doc.array[doc]],
    )
