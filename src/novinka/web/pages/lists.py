"""Latest, starred and search."""

from novinka.errors import FieldError, NotFoundError
from novinka.model import fields
from novinka.model.account import MAX_SAVED_SEARCHES
from novinka.model.page import RowPlan
from novinka.model.search import Hit, QueryError, SearchOrder
from novinka.web.route import route
from novinka.web.visit import Answer, Visit

LISTED, FOUND = 30, 20


@route("GET", "/latest")
def latest(visit: Visit) -> Answer:
    feeds, feed, folder = visit.engine.feeds(owner=visit.account.name), visit.number("feed"), visit.get("folder")
    chosen = [each for each in feeds if each.id == feed or (folder and each.folder == folder)]
    if (feed or folder) and not chosen:
        raise NotFoundError("you have no such feed or folder")
    stretch = visit.engine.latest(
        visit.reader,
        feeds=[each.id for each in chosen] or None,
        unread=bool(visit.get("unread")),
        cursor=visit.get("cursor"),
        limit=LISTED,
    )
    return visit.page(
        "latest.html",
        stretch=stretch,
        marks=visit.marks(stretch.picks),
        heading=folder or (chosen[0].title if chosen else "Latest"),
        folders=sorted({each.folder for each in feeds} - {""}),
        choice={"feed": feed, "folder": folder, "unread": visit.get("unread")},
    )


@route("GET", "/starred")
def starred(visit: Visit) -> Answer:
    ids, skip = visit.engine.starred(visit.reader), visit.number("skip")
    picks = visit.engine.picks(ids[skip : skip + LISTED], reader=visit.reader)
    more = skip + LISTED if len(ids) > skip + LISTED else 0
    return visit.page("starred.html", picks=picks, marks=visit.marks(picks), total=len(ids), more=more)


@route("GET", "/search")
def search(visit: Visit, error: str = "") -> Answer:
    query, skip, only_new = " ".join(visit.get("q").split()), visit.number("skip"), bool(visit.get("new"))
    sort: SearchOrder = "date" if visit.get("sort") == "date" else "relevance"

    def find(syntax: bool) -> list[Hit]:
        return visit.engine.search(
            query,
            limit=FOUND + 1,
            offset=skip,
            syntax=syntax,
            sort=sort,
            reader=visit.reader,
            only_new=only_new,
            snippets=True,
        )

    hits, misread = [], ""
    try:
        hits = find(syntax=True) if query else []
    except QueryError as problem:
        hits, misread = find(syntax=False), problem.cause
    return visit.page(
        "search.html",
        query=query,
        choice={"q": query, "sort": "date" if sort == "date" else "", "new": only_new and 1},
        hits=hits[:FOUND],
        marks=visit.marks(hits),
        more=skip + FOUND if len(hits) > FOUND else 0,
        misread=misread,
        error=error,
    )


@route("POST", "/save-search", back=search)
def save_search(visit: Visit) -> Answer:
    query, saved = " ".join(fields.name("search", visit.get("q")).split()), visit.account.preferences.searches
    others = [other for other in saved if other != query]
    if not visit.get("forget"):
        if not query or len(others) >= MAX_SAVED_SEARCHES:
            raise FieldError("search", f"you can save up to {MAX_SAVED_SEARCHES}, and none that is empty")
        # A query that the front page refuses must never be saved, or that page would stay broken.
        visit.engine.front_page(layout=[RowPlan(id="trial", query=query)])
        others.append(query)
    visit.engine.set_preferences(visit.account.name, searches=others)
    return visit.go("search", q=query)
