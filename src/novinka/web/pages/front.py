"""The front page, and what the browser reports of it."""

from typing import Annotated, Any, Literal

import msgspec
import xxhash

from novinka.errors import FieldError
from novinka.model import Event
from novinka.model.page import MAX_CARDS, STANDARD_LAYOUT, RowPlan
from novinka.web.route import route
from novinka.web.visit import Answer, Visit

FIRST_ROWS, NEXT_ROWS = 3, 2  # few at a time, so that each answer can learn from the last
PLAIN_ROWS = 6  # with no script to report anything
SAVED_SEARCH = 4.0  # its weight: asked for by name, so it comes early


class Sighting(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    type: Literal["impression", "row"]
    row: str
    shown: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_CARDS)] = ()
    scrolled: bool | None = None


_read_sightings = msgspec.json.Decoder(Annotated[list[Sighting], msgspec.Meta(max_length=500)]).decode


@route("GET", "/")
def front(visit: Visit) -> Answer:
    rows = _rows(visit, PLAIN_ROWS if visit.get("cursor") else FIRST_ROWS)
    if rows["page"].rows or visit.get("cursor") or visit.engine.latest(limit=1).picks:
        return visit.page("front.html", **rows)
    return visit.go("feeds")


@route("POST", "/rows")
def next_rows(visit: Visit) -> Answer:
    _record_sightings(visit)
    return visit.page("rows.html", **_rows(visit, NEXT_ROWS))


@route("POST", "/seen")
def seen(visit: Visit) -> Answer:
    _record_sightings(visit)
    return visit.nothing()


def _rows(visit: Visit, count: int) -> dict[str, Any]:
    saved = [
        RowPlan(id=f"search:{xxhash.xxh64_hexdigest(query.encode())}", title=query, query=query, weight=SAVED_SEARCH)
        for query in visit.account.preferences.searches
    ]
    page = visit.engine.front_page(
        visit.reader,
        cursor=visit.get("cursor"),
        rows=count,
        layout=[*STANDARD_LAYOUT, *saved] if saved else None,
        owner=visit.account.name,
        touch=bool(visit.get("touch")),
    )
    marks = visit.marks(card for row in page.rows for card in row.picks)
    return {"page": page, "marks": marks, "is_top": not visit.get("cursor")}


def _record_sightings(visit: Visit) -> None:
    try:
        sightings = _read_sightings(visit.get("seen") or "[]")
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FieldError("seen", str(error)) from None
    # A card may have been withdrawn while it was on screen. What was seen of the others still counts.
    hidden = visit.engine.unknown([id for sighting in sightings for id in sighting.shown])
    for sighting in sightings:
        sighting.shown = tuple(id for id in sighting.shown if id not in hidden)
    if kept := [sighting for sighting in sightings if sighting.shown or sighting.type == "row"]:
        events = [Event.checked(fields | {"reader": visit.reader}) for fields in msgspec.to_builtins(kept)]
        visit.engine.record_together([events])
