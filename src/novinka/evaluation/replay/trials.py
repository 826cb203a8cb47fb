"""The moments of a log at which methods are tested, and how each method answers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

import xxhash

from novinka.engine import Engine
from novinka.errors import NotFoundError, UnknownChoiceError
from novinka.evaluation.credit import VISIT_GAP, credit, shown_lists
from novinka.evaluation.replay.timeline import Timeline
from novinka.model import Event, Pick
from novinka.model.fields import MAX_COUNT
from novinka.ranking.by_novelty import NEXT_METHODS, needs_topics
from novinka.ranking.recommend import RECOMMEND_METHODS

# clicks: is the next click among the recommendations? lists: does it lead the rest of the list that it was shown in?
Task = Literal["clicks", "lists"]

BASELINES = ("latest", "popular", "more-like-this")
# Read next starts from the reader's last click. Where `recommend` has a method of the same name, "next:" comes first.
_FROM_LAST_CLICK = {f"next:{name}" if name in RECOMMEND_METHODS else name: name for name in NEXT_METHODS}
METHODS = (*RECOMMEND_METHODS, *_FROM_LAST_CLICK)


class Trial(NamedTuple):
    time: datetime
    reader: str
    clicked: Collection[str]
    shown: Sequence[str] = ()


def trials(timeline: Timeline, task: Task, since: int) -> list[Trial]:
    events = timeline.events(timeline.before(since))
    if task == "clicks":
        return list(_clicks(events))
    later = list(events)
    lists = shown_lists(later)
    clicked = zip(lists, credit(lists, later), strict=True)
    return [Trial(e.time, e.reader, clicks, e.articles) for e, clicks in clicked if 0 < len(clicks) < len(e.articles)]


def _clicks(events: Iterable[Event]) -> Iterator[Trial]:
    """A page may report one read again, to give its `dwell`. That is not a second choice, for methods to miss."""
    last: dict[tuple[str, str], tuple[datetime, bool]] = {}
    for event in events:
        if event.type == "click" and event.time:
            read, is_timed = (event.reader, event.article), event.dwell is not None
            time, was_timed = last.get(read, (None, False))
            if not (time and (is_timed or was_timed) and event.time - time < VISIT_GAP):
                yield Trial(event.time, event.reader, (event.article,))
            last[read] = event.time, is_timed


def is_sampled(reader: str, every: int) -> bool:
    """One reader in `every`: by their id if that is a number, and by its hash if not."""
    is_number = reader.isdecimal() and len(reader) < 100
    return (int(reader) if is_number else xxhash.xxh3_64_intdigest(reader.encode())) % every == 0


def with_baselines(methods: Sequence[str]) -> list[str]:
    for method in methods:
        if method not in METHODS:
            raise UnknownChoiceError("method", method, METHODS)
    return list(dict.fromkeys([*methods, *BASELINES]))


def may_fit(method: str) -> bool:
    """Whether answering may log a topic model, which other methods would then use sooner than they do alone."""
    return method in _FROM_LAST_CLICK and needs_topics(_FROM_LAST_CLICK[method], None)


def answer(engine: Engine, method: str, trial: Trial, last_click: str | None, limit: int) -> list[Pick]:
    """For a list, only picks from it. Read next has none for a reader with no click."""
    if method in RECOMMEND_METHODS:
        if trial.shown:
            return engine.rank(trial.reader, trial.shown, method=method, at=trial.time)
        return engine.recommend(trial.reader, limit=limit, method=method, at=trial.time)
    if last_click is None:
        return []
    limit, method = MAX_COUNT if trial.shown else limit, _FROM_LAST_CLICK[method]
    try:
        picks = engine.read_next(last_click, reader=trial.reader, limit=limit, method=method, at=trial.time)
    except NotFoundError:
        return []
    shown = set(trial.shown)
    return [pick for pick in picks if pick.id in shown] if shown else picks
