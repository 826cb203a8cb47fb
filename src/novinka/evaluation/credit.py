"""Which list each click came from."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from operator import attrgetter

from novinka.model import Event
from novinka.model.experiment import ServedList

VISIT_GAP = timedelta(minutes=30)
_LISTS_SEARCHED = 200  # for one click; a person is not given this many in half an hour

Clicks = dict[str, float | None]  # the articles clicked in one list, each with its longest dwell


def shown_lists(events: Sequence[Event]) -> list[ServedList]:
    """The lists that impressions report, oldest first. Parts of one `list` that scroll into view are joined.

    An id that several readers share names a place, such as "read-next", so there a click begins another list.
    """
    timed = [(event.time, event) for event in events if event.time and event.type in ("impression", "click")]
    shared = Counter(id for id, _ in {(event.list, event.reader) for _, event in timed})
    parts: list[tuple[Event, datetime, dict[str, None]]] = []
    open_lists = defaultdict[str, dict[str, tuple[datetime, dict[str, None]]]](dict)
    places = defaultdict[str, dict[str, tuple[datetime, dict[str, None]]]](dict)
    for time, event in sorted(timed, key=lambda pair: pair[0]):
        if event.type == "click":
            places.pop(event.reader, None)
            continue
        theirs = (places if shared[event.list] > 1 else open_lists)[event.reader]
        last, articles = theirs.get(event.list, (None, {}))
        if last is None or time - last >= VISIT_GAP:
            parts.append((event, time, articles := {}))
        articles.update(dict.fromkeys(event.shown))
        if event.list:
            theirs[event.list] = time, articles
    return [ServedList(id=e.list, reader=e.reader, time=time, articles=tuple(articles)) for e, time, articles in parts]


def credit(lists: Sequence[ServedList], events: Iterable[Event]) -> list[Clicks]:
    """Each list's clicks. A click counts for one list at most, and only for its own reader's.

    A click that names its list goes there, however late it is. Any other goes to the last list that offered its
    article in the 30 minutes before, unless it says that it came from somewhere else.
    """
    clicks: list[Clicks] = [{} for _ in lists]
    times = list(map(attrgetter("time"), lists))
    of_reader, by_id = defaultdict[str, list[int]](list), defaultdict[tuple[str, str], list[int]](list)
    for number in sorted(range(len(lists)), key=times.__getitem__):
        of_reader[lists[number].reader].append(number)
        by_id[lists[number].reader, lists[number].id].append(number)
    for event in events:
        if event.type != "click" or event.time is None or event.reader not in of_reader:
            continue
        named = by_id.get((event.reader, event.list)) if event.list else None
        candidates = named or of_reader[event.reader]
        end = bisect_right(candidates, event.time, key=times.__getitem__)
        end = max(end, 1) if named else end  # the reader's clock may be behind ours
        for number in reversed(candidates[max(end - _LISTS_SEARCHED, 0) : end]):
            if not named and event.time - times[number] >= VISIT_GAP:
                break
            is_from_elsewhere = (event.list and lists[number].id) or (event.row and lists[number].experiment)
            if event.article in lists[number].articles and (named or not is_from_elsewhere):
                dwells = (clicks[number].get(event.article), event.dwell)
                clicks[number][event.article] = max((d for d in dwells if d is not None), default=None)
                break
    return clicks
