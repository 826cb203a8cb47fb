"""What each reader is likely to want."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

import msgspec
from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, Limit, Reader, endpoint
from novinka.api.offers import Offered, OpenMethod, offer
from novinka.api.problems import RefusalError
from novinka.model import Pick
from novinka.model.event import MAX_LISTED
from novinka.model.fields import MAX_COUNT
from novinka.model.interests import LEAST_CLICKS, MAX_DAYS, Interests, ReaderInterests

_QUICK = 50  # articles. More take longer, as do the published methods

Region = Annotated[str | None, QueryParameter(description="Replaces the last region that the reader's events named.")]
HalfLife = Annotated[float | None, QueryParameter(gt=0, le=MAX_DAYS, description="Days in which an interest halves.")]


class Ranking(msgspec.Struct, forbid_unknown_fields=True):
    articles: Annotated[list[str | int], msgspec.Meta(max_length=MAX_LISTED)]
    reader: str | None = None
    method: str = "auto"
    region: str | None = None
    half_life: Annotated[float, msgspec.Meta(gt=0, le=MAX_DAYS)] | None = None


@endpoint("GET", "/v1/recommend", visitors=True, filters=True)
async def recommend(
    request: Call,
    reader: Reader = None,
    limit: Limit = 10,
    method: OpenMethod = None,
    region: Region = None,
    half_life: HalfLife = None,
) -> Offered:
    """Recommend

    Articles for one reader, best first: one per story, and no repeats. With no reader: what is big, popular and new.
    """
    reader = request.reader(reader)
    ask = partial(request.engine.recommend, reader, region=region, half_life=half_life, at=request.at)
    found = await offer(request, "recommend", ask, reader, method, limit, _runner(request, method, limit))
    return Offered(found.picks, list=found.list)


@endpoint("POST", "/v1/rank", visitors=True, filters=True, body=Ranking)
async def rank(request: Call) -> Items[Pick]:
    """Rank

    The articles given, each once and best first, less any that are unknown or may not be shown.
    """
    asked = await request.parsed(Ranking)
    if request.is_public and asked.method != "auto":  # the guard sees only the query
        raise RefusalError(403, "method", "needs a secret key")
    picks = await _runner(request, asked.method, len(asked.articles))(
        request.engine.rank, request.reader(asked.reader), list(map(str, asked.articles)),
        method=asked.method, region=asked.region, half_life=asked.half_life, at=request.at,
    )  # fmt: skip
    return Items(picks)


@endpoint("GET", "/v1/interests/reader", filters=True)
async def interests_of(request: Call, reader: Reader = None, half_life: HalfLife = None) -> ReaderInterests:
    """A reader's interests

    Their lasting interest in each subject, beside what the public is reading.
    """
    reader = request.required_reader(reader)
    return await request.service.quick(request.engine.interests_of, reader, half_life=half_life, at=request.at)


@endpoint("GET", "/v1/interests", filters=True)
async def interests(
    request: Call,
    days: Annotated[int | None, QueryParameter(ge=1, le=MAX_DAYS, description="The length of a period.")] = None,
    least: Annotated[int, QueryParameter(ge=1, le=MAX_COUNT, description="A reader's clicks in one.")] = LEAST_CLICKS,
) -> Interests:
    """How interests drift, and differ by region

    This reads every click in the log.
    """
    return await request.service.slow(request.engine.interests, days=days, least=least, at=request.at)


def _runner(request: Call, method: str | None, articles: int) -> Callable[..., Awaitable[list[Pick]]]:
    return request.service.quick if method in (None, "auto") and articles <= _QUICK else request.service.slow
