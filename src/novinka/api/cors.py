"""Lets the sites of publishable keys read our answers. Whether a request is allowed at all is the guard's business."""

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from novinka.api import visitors
from novinka.api.service import Service

_PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, POST"),
    (b"access-control-allow-headers", f"Authorization, Content-Type, {visitors.HEADER}".encode()),
    (b"access-control-max-age", b"86400"),
]
# An answer may hold one reader's history, or an article that is taken down a moment later.
_ALWAYS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


def with_cors(app: ASGIApp, service: Service) -> ASGIApp:
    """Litestar's own takes a fixed list of origins, and ours changes with the keys."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP or not scope["path"].startswith("/v1/"):
            return await app(scope, receive, send)
        origin = dict(scope["headers"]).get(b"origin", b"")

        def added() -> list[tuple[bytes, bytes]]:
            if origin.decode("latin-1") not in service.origins:
                return _ALWAYS
            return [
                *_ALWAYS,
                (b"access-control-allow-origin", origin),
                (b"access-control-expose-headers", b"Retry-After"),
            ]

        if scope["method"] == "OPTIONS" and origin:
            await send({"type": "http.response.start", "status": 204, "headers": added() + _PREFLIGHT})
            return await send({"type": "http.response.body", "body": b"", "more_body": False})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *added()]
            await send(message)

        return await app(scope, receive, send_with_headers)

    return answer
