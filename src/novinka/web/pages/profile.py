"""What Novinka knows of a reader, and their own settings."""

import io

from novinka.errors import FieldError
from novinka.formats.writing import write_lines
from novinka.model.account import Pass
from novinka.web.route import route
from novinka.web.visit import Answer, Visit, download


@route("GET", "/profile")
def profile(visit: Visit, error: str = "", issued: Pass | None = None) -> Answer:
    found, apps = visit.engine.profile(visit.reader), visit.engine.passes(visit.account.name, "app")
    return visit.page("profile.html", profile=found, apps=apps, issued=issued, error=error)


@route("POST", "/mute", back=profile)
def mute(visit: Visit) -> Answer:
    if not (visit.get("source") + visit.get("word")).strip():
        raise FieldError("mute", "give a word or a source")
    visit.record(
        {"type": "unmute" if visit.get("undo") else "mute", "source": visit.get("source"), "word": visit.get("word")}
    )
    return visit.go("profile#mutes")


@route("POST", "/preferences", back=profile)
def preferences(visit: Visit) -> Answer:
    visit.engine.set_preferences(
        visit.account.name, **{name: bool(visit.get(name)) for name in ("remote_images", "fold")}
    )
    return visit.go("profile", done="saved")


@route("POST", "/add-app", back=profile)
def add_app(visit: Visit) -> Answer:
    return profile.function(visit, issued=visit.engine.issue_pass(visit.account.name, "app", visit.get("label")))


@route("POST", "/revoke-app", back=profile)
def revoke_app(visit: Visit) -> Answer:
    visit.engine.revoke_pass(visit.account.name, visit.get("id"))
    return visit.go("profile#apps")


@route("POST", "/password", back=profile)
def password(visit: Visit) -> Answer:
    name = visit.check_password(visit.account.name, visit.get("current")).name
    visit.engine.set_password(name, visit.get("password"))
    visit.start_session(name)
    return visit.go("profile", done="password")


@route("GET", "/export-history")
def export_history(visit: Visit) -> Answer:
    out = io.BytesIO()
    write_lines(visit.engine.history(visit.reader), out)
    return download(out.getvalue(), "novinka-history.jsonl", "application/jsonl")


@route("POST", "/erase-history", back=profile)
def erase_history(visit: Visit) -> Answer:
    if not visit.get("sure"):
        raise FieldError("erase", "tick the box to confirm")
    visit.service.engine.erase(visit.reader, wait=False)
    visit.service.wake()
    return visit.go("profile", done="erased")
