"""What is new to a reader."""

from functools import partial
from typing import Annotated

from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import ArticleId, Items, Limit, Method, Reader, endpoint
from novinka.api.offers import Offered, OpenMethod, offer
from novinka.errors import FieldError
from novinka.model import Novelty, Quote
from novinka.model.fields import MAX_COUNT

_QUICK = 50  # articles. More take longer, as do the published methods, which may have to fit a model first

StartId = Annotated[str | None, QueryParameter(description="The id of the article just read.")]
StartUrl = Annotated[str | None, QueryParameter(description="Or the address of its page.")]
Candidates = Annotated[str | None, QueryParameter(description="`topic-pairs`, `spreading-activation` or `stories`.")]


class Next(Offered):
    article: str  # the id of the one that the picks follow


@endpoint("GET", "/v1/next", visitors=True, filters=True)
async def read_next(
    request: Call,
    article: StartId = None,
    url: StartUrl = None,
    reader: Reader = None,
    limit: Limit = 10,
    method: OpenMethod = None,
    candidates: Candidates = None,
) -> Next:
    """Read next

    Articles on this one's subject that add to it, to what the reader knows, and to each other.
    """
    article, reader = await _start(request, article, url), request.reader(reader)
    is_quick = method in (None, "auto") and not candidates and limit <= _QUICK
    run = request.service.quick if is_quick else request.service.slow
    ask = partial(request.engine.read_next, article, reader=reader, candidates=candidates, at=request.at)
    found = await offer(request, "next", ask, None if candidates else reader, method, limit, run)
    return Next(found.picks, article, list=found.list)


@endpoint("GET", "/v1/catch-up", visitors=True, filters=True)
async def catch_up(
    request: Call,
    article: StartId = None,
    url: StartUrl = None,
    reader: Reader = None,
    words: Annotated[int, QueryParameter(ge=0, le=MAX_COUNT, description="The length, at most.")] = 150,
) -> Items[Quote]:
    """Catch up

    What the reader has missed on this article's subject, oldest first.
    Asking changes nothing: once the quotes are shown, send them in a `catch_up` event.
    """
    article, reader = await _start(request, article, url), request.reader(reader)
    return Items(
        await request.service.quick(request.engine.catch_up, article, reader=reader, words=words, at=request.at)
    )


@endpoint("GET", "/v1/novelty", visitors=True, filters=True)
async def novelty(
    request: Call,
    article: ArticleId,
    read: Annotated[list[str] | None, QueryParameter(description="Ids of articles that were read.")] = None,
    reader: Reader = None,
    method: Method = "auto",
) -> Novelty:
    """What an article adds

    It is compared with the articles `read`, with what a `reader` knows, or with both together.
    """
    run = request.service.quick if method == "auto" and len(read or ()) <= _QUICK else request.service.slow
    return await run(
        request.engine.novelty, article, read=read, reader=request.reader(reader), method=method, at=request.at
    )


async def _start(request: Call, article: str | None, url: str | None) -> str:
    if article and not url:
        return article
    if url and not article:
        return await request.service.quick(request.engine.article_at, url, at=request.at)
    raise FieldError("article", "give either this or url")
