"""An article, its story, and what a reader says of them.

Opening either is recorded. With `again` in the address, the same visit is only shown once more.
"""

from novinka.errors import FieldError
from novinka.evaluation import experiments
from novinka.model import fields
from novinka.web.body import body
from novinka.web.rendering import address
from novinka.web.route import route
from novinka.web.visit import Answer, Visit

READ_NEXT = 4
MARKS = ("star", "unstar", "read", "unread", "dismiss", "not_a_repeat", "not_same_story")


@route("GET", "/article")
def article(visit: Visit) -> Answer:
    id, engine, reader = visit.get("id"), visit.engine, visit.reader
    opened = engine.opened(id, reader=reader)
    id = opened.article.id
    is_again = visit.get("again") and not (opened.revised and not engine.marks(reader, [id]).read)
    clicked = visit.began.isoformat() if visit.is_deliberate and not is_again else ""
    if clicked:
        came_from = {"row": visit.get("row"), "list": visit.get("list")}
        visit.record({"type": "click", "article": id, "time": clicked, **came_from})
    picks, served = experiments.read_next(engine, id, reader=reader, limit=READ_NEXT)
    marked = opened.new_sentences if opened.verdict == "update" else []
    return visit.page(
        "article.html",
        opened=opened,
        body=body(opened.article, marked, images=visit.account.preferences.remote_images),
        picks=picks,
        list=served,
        clicked=clicked,
        marks=engine.marks(reader, [id, *(pick.id for pick in picks)]),
        again=address("article", id=id, again=1),
    )


@route("GET", "/story")
def story(visit: Visit) -> Answer:
    id, engine, reader, skip = visit.get("of"), visit.engine, visit.reader, visit.number("skip")
    timeline = engine.timeline(id, reader=reader, skip=skip)
    is_again = bool(visit.get("again"))
    quotes = timeline.told if is_again else engine.catch_up(id, reader=reader)
    reports = [each for report in timeline.reports for each in (report, *report.repeats)]
    marks = engine.marks(reader, [report.id for report in reports])
    if quotes and not is_again and visit.is_deliberate:
        told = [{"text": quote.text, "article": quote.article} for quote in quotes]
        visit.record({"type": "catch_up", "article": id, "quotes": told})
    return visit.page(
        "story.html",
        id=id,
        timeline=timeline,
        quotes=quotes,
        marks=marks,
        skip=skip,
        # Where to go if this very article turns out not to belong.
        without=address("story", of=next((report.id for report in reports if report.id != id), id), again=1),
        older=timeline.earlier and address("story", of=id, again=1, skip=timeline.size - timeline.earlier),
        again=address("story", of=id, again=1, skip=skip) if quotes or is_again else address("story", of=id, skip=skip),
    )


@route("POST", "/mark")
def mark(visit: Visit) -> Answer:
    """The button that was pressed names the event, and its value is the article."""
    events = [{"type": kind, "article": visit.get(kind)} for kind in MARKS if kind in visit.form]
    if listed := visit.get("read_all").splitlines():
        withdrawn = visit.engine.unknown(listed)  # since the list was shown; the rest must still be marked
        events += [{"type": "read", "article": id} for id in listed if id not in withdrawn]
    elif not events:
        raise FieldError("form", f"names none of {', '.join(MARKS)}")
    if shown := fields.moment("shown", visit.get("shown") or None):
        # Dated to when the page was shown, a mark does not cover a correction that has come since.
        read = [event for event in events if event["type"] == "read"]
        revised = visit.engine.revised_since([event["article"] for event in read], shown)
        for event in read:
            if event["article"] in revised:
                event["time"] = shown.isoformat()
    visit.record(*events)
    back = visit.get("then") or visit.get("back")
    return visit.go(back) if back else visit.nothing()
