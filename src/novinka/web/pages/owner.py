"""For an owner: accounts, and keys to the HTTP API."""

from novinka.errors import FieldError
from novinka.model.key import Key
from novinka.web.route import route
from novinka.web.visit import Answer, Visit


@route("GET", "/accounts", who="owner")
def accounts(visit: Visit, error: str = "", issued: Key | None = None) -> Answer:
    engine = visit.service.engine
    keys = [key for key in engine.keys() if not key.revoked]  # noqa: SIM118
    return visit.page("accounts.html", accounts=engine.accounts(), keys=keys, issued=issued, error=error)


@route("POST", "/add-account", who="owner", back=accounts)
def add_account(visit: Visit) -> Answer:
    visit.service.engine.add_account(visit.get("name"), visit.get("password"), owner=bool(visit.get("owner")))
    return visit.go("accounts")


@route("POST", "/reset-password", who="owner", back=accounts)
def reset_password(visit: Visit) -> Answer:
    visit.service.engine.set_password(_another(visit), visit.get("password"))
    return visit.go("accounts", done="password")


@route("POST", "/remove-account", who="owner", back=accounts)
def remove_account(visit: Visit) -> Answer:
    if not visit.get("sure"):
        raise FieldError("remove", "tick the box to confirm")
    visit.service.engine.remove_account(_another(visit), wait=False)
    visit.service.wake()
    return visit.go("accounts")


@route("POST", "/add-key", who="owner", back=accounts)
def add_key(visit: Visit) -> Answer:
    origins = visit.get("origins").replace(",", " ").split()
    return accounts.function(visit, issued=visit.service.engine.create_key(visit.get("label"), origins=origins))


@route("POST", "/revoke-key", who="owner", back=accounts)
def revoke_key(visit: Visit) -> Answer:
    visit.service.engine.revoke_key(visit.get("id"))
    return visit.go("accounts#keys")


def _another(visit: Visit) -> str:
    name = visit.service.engine.account(visit.get("name")).name
    if name == visit.account.name:
        raise FieldError("name", "that is your own account; change it in your profile, or ask another owner")
    return name
