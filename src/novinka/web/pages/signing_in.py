"""The first run, one-time links, and signing in and out."""

from novinka.errors import SignInError
from novinka.web.route import route
from novinka.web.visit import Answer, Visit


@route("GET", "/welcome", who="anyone")
def welcome(visit: Visit, error: str = "") -> Answer:
    engine, token = visit.service.engine, visit.get("token")
    link = engine.find_pass(token, "link")
    if link and not link.account:
        return visit.page("welcome.html", token=token, error=error)
    if link and visit.is_on_screen and engine.find_pass(token, "link", spend=True):
        visit.start_session(link.account)
    elif not visit.signed_in:
        raise SignInError("this link has been used, or has expired; `novinka users link NAME` makes another")
    return visit.go("./")


@route("POST", "/welcome", who="anyone", back=welcome)
def make_owner(visit: Visit) -> Answer:
    owner = visit.service.engine.add_account(visit.get("name"), visit.get("password"), link=visit.get("token"))
    visit.start_session(owner.name)
    return visit.go("./")


@route("GET", "/sign-in", who="anyone")
def sign_in_form(visit: Visit, error: str = "") -> Answer:
    if visit.signed_in and not error:
        return visit.go(visit.get("next"))
    return visit.page("sign_in.html", is_first_run=not visit.service.engine.accounts(), error=error)


@route("POST", "/sign-in", who="anyone", back=sign_in_form)
def sign_in(visit: Visit) -> Answer:
    visit.start_session(visit.check_password(visit.get("name"), visit.get("password")).name)
    return visit.go(visit.get("next"))


@route("POST", "/sign-out")
def sign_out(visit: Visit) -> Answer:
    visit.end_session()
    return visit.go("sign-in")
