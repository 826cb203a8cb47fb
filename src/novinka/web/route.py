"""The one door to the reader. A route needs an account, and a POST the form's token, unless it says otherwise."""

import hmac
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from litestar import Request, Response
from litestar.datastructures import UploadFile
from litestar.handlers import HTTPRouteHandler

from novinka.api import problems
from novinka.api.problems import RefusalError
from novinka.errors import FieldError, InputError, NotFoundError, SignInError, ThrottledError
from novinka.formats import limits
from novinka.web.site import Site
from novinka.web.visit import Answer, Visit

Who = Literal["anyone", "account", "owner"]

MAX_FORM = 1_000_000  # bytes
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Route(NamedTuple):
    method: Literal["GET", "POST"]
    path: str
    function: Callable[..., Answer]
    who: Who
    back: "Route | None"
    uploads: bool

    def handler(self, site: Site) -> HTTPRouteHandler:
        async def handle(request: Request[Any, Any, Any]) -> Response[Any]:
            visit = Visit(request, site)
            try:
                site.check_host(request.headers.get("host", ""))
                answer = await self._answer(visit)
            except Exception as error:
                answer = _refusal(visit, error)
            return _sealed(visit, answer)

        most = limits.MAX_FEED if self.uploads else MAX_FORM
        return HTTPRouteHandler(self.path, http_method=self.method, status_code=200, request_max_body_size=most)(handle)

    async def _answer(self, visit: Visit) -> Answer:
        if self.method == "POST":
            if visit.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
                raise RefusalError(403, "form", "this form was sent from another site, so nothing was changed")
            if self.uploads and (refusal := await visit.service.slow(self._admit, visit)):  # before a large body
                return refusal
            fields = (await visit.request.form()).items()
            visit.form = {name: await sent.read() if isinstance(sent, UploadFile) else sent for name, sent in fields}
        return await visit.service.slow(self._run, visit)

    def _admit(self, visit: Visit) -> Answer | None:
        visit.identify()
        if self.who != "anyone" and not visit.signed_in:
            wanted = visit.here if self.method == "GET" else "./"
            return visit.go("sign-in") if wanted == "./" else visit.go("sign-in", next=wanted)
        if self.who == "owner" and not visit.account.is_owner:
            raise RefusalError(403, "account", "only an owner may manage accounts and keys")
        return None

    def _run(self, visit: Visit) -> Answer:
        if refusal := self._admit(visit):
            return refusal
        if self.method == "POST" and not hmac.compare_digest(str(visit.form.get("csrf")).encode(), visit.csrf.encode()):
            raise RefusalError(403, "form", "this form has expired, or cookies are off; go back, reload, and try again")
        try:
            answer = self.function(visit)
            if self.method == "POST" and self.who == "owner":  # whose forms change keys and experiments
                visit.service.announce_keys()
            return answer
        except (InputError, NotFoundError, SignInError) as error:
            if self.back is None:
                raise
            answer = self.back.function(visit, error=_sentence(error))
            answer.status_code = 429 if isinstance(error, ThrottledError) else 400
            return answer


def route(
    method: Literal["GET", "POST"], path: str, *, who: Who = "account", back: Route | None = None, uploads: bool = False
) -> Callable[[Callable[..., Answer]], Route]:
    """If the input is wrong, the page `back` is shown again: its function is given `error`, for its template."""
    return lambda function: Route(method, path, function, who, back, uploads)


def not_found(site: Site, request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """A page for a browser's mistyped address. Links are relative, so deeper addresses get the API's answer."""
    if "text/html" not in request.headers.get("accept", "") or request.scope["path"].count("/") > 1:
        return problems.answer(request, error)
    visit = Visit(request, site)
    return _sealed(visit, _refusal(visit, NotFoundError("there is no page at this address")))


def _refusal(visit: Visit, error: Exception) -> Answer:
    problem = problems.answer(visit.request, error)
    message = _sentence(error) if isinstance(error, RefusalError) else _sentence(problem.content.error)
    answer = visit.page("problem.html", status=problem.status_code, message=message)
    answer.status_code = problem.status_code
    return answer


def _sentence(error: Exception | str) -> str:
    text = str(error).encode(errors="replace").decode()
    if isinstance(error, RefusalError) or (isinstance(error, FieldError) and error.field == "url"):
        text = text.partition(": ")[2]
    return f"{text if text.startswith('http') else text[:1].upper() + text[1:]}."


def _sealed(visit: Visit, answer: Answer) -> Answer:
    images = " https: http:" if visit.signed_in and visit.signed_in.preferences.remote_images else ""
    answer.headers.update(_HEADERS | {"Content-Security-Policy": _POLICY + images})
    if visit.sets_cookie:
        answer.set_cookie(visit.site.cookie(visit.headers, visit.token))
    return answer
