"""Which of a feed's items have been seen before, though their GUIDs, links, dates or words may have changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import xxhash

from novinka.formats.links import link_key
from novinka.model import fields
from novinka.model.feed import Item

SAME_DAY = 18 * 3600  # an edit moves a date by less; tomorrow's edition, by more
_SKETCHED = 48
_WORD = re.compile(r"\w{4,12}")
_MAX_COMPARED = 20


class Marks(NamedTuple):
    """What an item is recognised by. The first four are hashes, and 0 stands for anything missing."""

    guid: int
    link: int
    title: int
    text: int
    published: int  # Unix seconds, as the feed stated it
    words: bytes  # the smallest hashes of its words


def marks_of(item: Item) -> Marks:
    article = item.article
    hashes = map(_hash, (link_key(item.guid), link_key(article.url), article.title, article.text))
    stated = int(article.published.timestamp()) if article.published else 0
    return Marks._make((*hashes, stated, sketch(f"{article.title} {article.text}")))


def sketch(text: str) -> bytes:
    hashes = {xxhash.xxh32_intdigest(word.encode()) for word in set(_WORD.findall(text.casefold()))}
    return np.array(sorted(hashes)[:_SKETCHED], "<u4").tobytes()


def alike(one: bytes, other: bytes) -> bool:
    """Whether half the words of the shorter text are in the longer, going by their sketches."""
    sketches = [np.frombuffer(words, "<u4").tolist() for words in (one, other)]
    reach = min((hashes[-1] for hashes in sketches if len(hashes) == _SKETCHED), default=2**32)
    first, second = ({value for value in hashes if value <= reach} for hashes in sketches)
    return len(first & second) >= max(2, min(len(first), len(second)) / 2)


def distinct(items: Iterable[Item]) -> dict[Marks, Item]:
    """An item that is listed twice counts once."""
    return {marks_of(item): item for item in items}


def recognise(listed: Sequence[Marks], known: Sequence[Marks]) -> dict[int, int]:
    """For each listed item that was seen before, its place among the known. The surest evidence is used first."""
    pairs: dict[int, int] = {}

    def pair_by(key: Callable[[Marks], Hashable], agree: Callable[[Marks, Marks], object] = lambda *_: True) -> None:
        taken, waiting = set(pairs.values()), defaultdict[Hashable, list[int]](list)
        for place, old in enumerate(known):
            if place not in taken and (value := key(old)):
                waiting[value].append(place)
        for number, new in enumerate(listed):
            if number not in pairs and (places := waiting.get(key(new))):
                for at in range(len(places))[: -_MAX_COMPARED - 1 : -1]:
                    if agree(new, known[places[at]]):
                        pairs[number] = places.pop(at)
                        break

    text = _if_unique("text", listed, known)
    by_text = {text(old): old for old in known if text(old)}
    twins = [(new, by_text[new.text]) for new in listed if text(new) in by_text]
    guid, link = (
        (lambda _: 0) if _is_reused(field, twins, known) else _if_unique(field, listed, known)
        for field in ("guid", "link")
    )
    # The same words, and something else too.
    pair_by(lambda m: m[:5])
    pair_by(lambda m: guid(m) and (m.guid, m.title, m.text), lambda new, old: new.text or new.link == old.link)
    pair_by(lambda m: link(m) and (m.link, m.title, m.text))
    # An edit, under a GUID or link that names one item only.
    pair_by(lambda m: guid(m) and (m.guid, m.link), lambda new, old: _edited(new, old) or alike(new.words, old.words))
    pair_by(link, _edited)
    pair_by(guid, lambda new, old: _near(new, old) and (new.text == old.text != 0 or alike(new.words, old.words)))
    # The same words and date under other names; a new headline, and with it a new address.
    names_last = any(_share(guid, listed[n], known[p]) or _share(link, listed[n], known[p]) for n, p in pairs.items())
    pair_by(lambda m: (m.title or m.text) and (m.published or not names_last) and (m.title, m.text, m.published))
    pair_by(text, lambda new, old: _near(new, old) and len(new.words) >= 4 * 6)
    if not names_last:  # so a new GUID and link prove nothing
        pair_by(lambda m: m.text and (m.title, m.text))
        pair_by(lambda m: (m.title, m.link), lambda new, old: new.title and new.text == old.text and _near(new, old))
        pair_by(lambda m: m.title and (m.title, m.published), lambda new, old: alike(new.words, old.words))
    return pairs


def ids_for(item: Item, marks: Marks, link_is_shared: bool) -> Iterator[str]:
    """Ids that an item's article could take, best first, with no end."""
    url = item.article.url
    if len(url) > fields.MAX_NAME - 40 or not url.isprintable():
        url = ""
    if url and not link_is_shared:
        yield url
    name = (item.article.source, marks.guid, marks.published) if marks.guid else (item.article.source, *marks[:5])
    for attempt in count():
        yield f"{url or 'item'}#{xxhash.xxh3_64_hexdigest(repr((name, attempt)).encode())}"


def shared_links(listed: Iterable[Marks], site: str) -> set[int]:
    """The links that name no single item."""
    return {link for link, uses in Counter(m.link for m in listed).items() if uses > 1} | {0, _hash(link_key(site))}


def _if_unique(field: str, *groups: Sequence[Marks]) -> Callable[[Marks], int]:
    shared = {value for group in groups for value, n in Counter(getattr(m, field) for m in group).items() if n > 1}
    return lambda marks: 0 if (value := getattr(marks, field)) in shared else value


def _is_reused(field: str, twins: list[tuple[Marks, Marks]], known: Sequence[Marks]) -> bool:
    """Whether a text now has the GUID or link that another had, as when they only count places in the list."""
    taken = {getattr(old, field) for old in known} - {0}
    return any(getattr(old, field) != getattr(new, field) in taken for new, old in twins)


def _share(key: Callable[[Marks], int], new: Marks, old: Marks) -> bool:
    return key(new) == key(old) != 0


def _edited(new: Marks, old: Marks) -> bool:
    if new.published == old.published != 0 or new.text == old.text != 0:
        return True
    same_heading = new.title == old.title != 0 and new.published == old.published
    return _near(new, old) and (new.text == old.text or same_heading or alike(new.words, old.words))


def _near(new: Marks, old: Marks) -> bool:
    return not (new.published and old.published) or abs(new.published - old.published) < SAME_DAY


def _hash(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1 if text else 0
