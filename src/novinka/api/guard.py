"""The one door to the API. A route is closed to all but secret keys, unless its `endpoint` says otherwise."""

from contextlib import suppress

from litestar import Response
from litestar.datastructures import MultiDict

from novinka.api import visitors
from novinka.api.call import Call
from novinka.api.endpoint import FILTERS, Terms
from novinka.api.problems import RefusalError
from novinka.engine import Engine
from novinka.errors import FieldError
from novinka.model import fields
from novinka.model.key import Credential, origin_of

_CHALLENGE = {"WWW-Authenticate": "Bearer"}
# Another time would lift an embargo, and `read` would tell which ids exist. Other methods may take seconds.
_NOT_FOR_VISITORS = ("at", "read", "candidates")


async def admit(call: Call) -> Response[None] | None:
    if call.method == "OPTIONS":  # Litestar's own answer lists only the first of a path's methods
        methods = {m for route in call.app.routes if route.path == call.scope["path_template"] for m in route.methods}
        return Response(None, status_code=204, headers={"Allow": ", ".join(sorted(methods))})
    terms: Terms = call.route_handler.opt["terms"]
    query = call.query_params
    call.credential = await _credential(call)
    call.spend(1)
    if call.is_public:
        _admit_visitor(call, terms, query)
    _check_parameters(terms, query)
    call.engine = call.service.shared if call.is_public else call.service.engine
    if terms.filters:
        call.at = fields.moment("at", query.get("at"))
        if not FILTERS.keys().isdisjoint(query):
            call.engine = _narrowed(call.engine, query)
    return None


def _check_parameters(terms: Terms, query: MultiDict[str]) -> None:
    for name in query.keys() - terms.parameters:  # a misspelt filter must not pass for no filter
        known = ", ".join(sorted(terms.parameters)) or "none"
        raise FieldError(name[:100], f"is no parameter of this endpoint; it takes {known}")
    for name in terms.required:
        if not query.get(name, "").strip():
            raise FieldError(name, "is missing")
    for name in terms.single & query.keys():
        if len(query.getall(name)) > 1:
            raise FieldError(name, "is given more than once")


async def _credential(call: Call) -> Credential:
    scheme, _, token = call.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token:
        cause = "is missing; send `Authorization: Bearer KEY`, with a key from `novinka keys create`"
        raise RefusalError(401, "Authorization", cause, _CHALLENGE)
    if credential := await call.service.credential(token.strip()):
        return credential
    raise RefusalError(401, "Authorization", "this key is unknown, or was revoked", _CHALLENGE)


def _admit_visitor(call: Call, terms: Terms, query: MultiDict[str]) -> None:
    origin = call.headers.get("origin", "")
    if not origin:  # a browser leaves it out of a GET to the page's own site
        with suppress(FieldError):
            origin = origin_of(call.headers.get("referer", ""))
    if origin not in call.credential.key.origins:
        raise RefusalError(403, "Origin", f"{origin!r:.100} is not among the origins of this publishable key")
    if not terms.visitors:
        raise RefusalError(403, "Authorization", "this endpoint needs a secret key")
    if token := call.headers.get(visitors.HEADER):
        call.visitor = visitors.reader_of(call.credential, token)
    for name, value in query.multi_items():
        if name in _NOT_FOR_VISITORS or (name == "method" and value != "auto"):
            raise RefusalError(403, name, "needs a secret key")
        if name == "reader":
            call.reader(value)
        if most := call.limits.counts.get(name):
            fields.count(name, int(value) if value.isdecimal() and len(value) < 10 else value, most)


def _narrowed(engine: Engine, query: MultiDict[str]) -> Engine:
    try:
        max_age = float(query["max_age"]) if "max_age" in query else None
    except ValueError:
        raise FieldError("max_age", f"{query['max_age']!r:.60} is not a number of hours") from None
    return engine.within(
        sources=query.getall("source", []),
        categories=query.getall("category", []),
        languages=query.getall("language", []),
        max_age=max_age,
    )
