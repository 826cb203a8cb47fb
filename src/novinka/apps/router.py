"""The apps' routes, and who may use them. Only an app password opens them: never a cookie, nor the account's own."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeAlias
from urllib.parse import unquote

import msgspec
from litestar import Request, Response, Router, get, route

from novinka.api import problems
from novinka.api.problems import RefusalError
from novinka.api.service import Service
from novinka.apps import items, subscriptions
from novinka.apps.atom import atom_of
from novinka.apps.call import Call, Form
from novinka.engine import Engine
from novinka.errors import NotFoundError
from novinka.formats import limits
from novinka.model.account import Account, plain_name

Asked: TypeAlias = Request[Any, Any, Any]

BASES = ("", "/api/greader.php")
MAX_LOGIN = 16_000  # bytes
_API, _CONTENTS, _IMPORT = "/reader/api/0/", "stream/contents", "subscription/import"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _user_info(call: Call) -> dict[str, str]:
    return dict.fromkeys(("userId", "userName", "userProfileId", "userEmail"), call.account.name)


def _write_token(call: Call) -> str:
    """Apps insist on one. It is not checked, since no other site can make a browser send the Authorization header."""
    return hashlib.sha256(call.account.name.encode()).hexdigest()[:57]


_READS: dict[str, Callable[[Call], Any]] = {
    "token": _write_token,
    "user-info": _user_info,
    "tag/list": subscriptions.tag_list,
    "subscription/list": subscriptions.subscription_list,
    "subscription/export": subscriptions.export_opml,
    "unread-count": items.unread_count,
    "stream/items/ids": items.item_ids,
    "stream/items/contents": items.item_contents,
    _CONTENTS: items.stream_contents,
}
_WRITES: dict[str, Callable[[Call], Any]] = {
    "edit-tag": items.edit_tag,
    "mark-all-as-read": items.mark_all_as_read,
    "subscription/quickadd": subscriptions.quickadd,
    "subscription/edit": subscriptions.edit,
    "rename-tag": subscriptions.rename_tag,
    "disable-tag": subscriptions.disable_tag,
    _IMPORT: subscriptions.import_opml,
}


def apps() -> Router:
    return Router(
        "/",
        route_handlers=[probe, login, reader_api, private_feed],
        exception_handlers={Exception: _refusal},
        include_in_schema=False,
    )


@get(BASES[1])
async def probe() -> Response[Any]:
    return _response(None)


@route(
    [f"{base}/accounts/ClientLogin" for base in BASES],
    http_method=["GET", "POST"],
    status_code=200,
    request_max_body_size=MAX_LOGIN,
)
async def login(request: Asked) -> Response[Any]:
    """The app password is itself the token, so revoking it signs the app out. It is too long to guess."""
    service, form = request.app.state.service, Form(request.scope["query_string"], await request.body())
    name, password = form.required("Email"), form.required("Passwd").strip()
    account = await service.slow(_account, service.engine, password)
    if account is None or account.name != plain_name(name):
        raise RefusalError(401, "Error=BadAuthentication", "use an app password, made on your profile page")
    return _response("".join(f"{key}={password}\n" for key in ("SID", "LSID", "Auth")))


@route(
    [f"{base}{_API}{{rest:path}}" for base in BASES],
    http_method=["GET", "POST"],
    status_code=200,
    request_max_body_size=limits.MAX_FEED,
)
async def reader_api(request: Asked) -> Response[Any]:
    service: Service = request.app.state.service
    scheme, _, token = request.headers.get("authorization", "").partition("=")
    is_ours = scheme.lower().split() == ["googlelogin", "auth"]
    account = await service.slow(_account, service.engine, token.strip())
    if account is None or not is_ours:
        cause = "sign in again with an app password"
        raise RefusalError(401, "Authorization", cause, {"X-Reader-Google-Bad-Token": "true"})
    # From the raw path, since the router tidies the slashes that a feed's address or a folder's name may hold.
    name, stream = unquote(request.scope["raw_path"].partition(b"?")[0]).partition(_API)[2], ""
    if name.startswith(f"{_CONTENTS}/"):
        name, stream = _CONTENTS, name.removeprefix(f"{_CONTENTS}/")
    name = name.rstrip("/")
    if not (function := _READS.get(name) or _WRITES.get(name)):
        raise NotFoundError(f"{name!r:.100} is not part of the Google Reader API as Novinka serves it")
    if name in _WRITES and request.method != "POST":
        raise RefusalError(405, name, "changes something, so send it as a POST", {"Allow": "POST"})
    body = await request.body()

    def answer() -> Response[Any]:
        service.engine.follow()  # an app takes a list as complete up to the time of its request
        form = Form(request.scope["query_string"], b"" if name == _IMPORT else body)
        return _response(function(Call(service, account, form, body, stream)))

    return await service.slow(answer)


@route("/atom/{token:str}", http_method=["GET"])
async def private_feed(request: Asked) -> Response[Any]:
    service: Service = request.app.state.service
    xml = await service.slow(lambda: atom_of(*service.engine.read_private_feed(request.path_params["token"])))
    return _response(Response(xml, media_type="application/atom+xml"))


def _account(engine: Engine, password: str) -> Account | None:
    found = engine.find_pass(password, "app")
    return engine.account(found.account) if found else None


def _response(result: Response[Any] | dict[str, Any] | str | None) -> Response[Any]:
    if isinstance(result, dict):
        result = Response(msgspec.json.encode(result), media_type="application/json")
    elif not isinstance(result, Response):
        result = Response(result or "OK", media_type="text/plain")
    result.headers.update(_HEADERS)
    return result


def _refusal(request: Asked, error: Exception) -> Response[Any]:
    """As plain text, which some apps show."""
    problem = problems.answer(request, error)
    text, status = problem.content.error, problem.status_code
    return _response(Response(text, media_type="text/plain", status_code=status, headers=problem.headers))
