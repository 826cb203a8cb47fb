"""Topics, and how stories change from day to day."""

from typing import Annotated

from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, Limit, endpoint
from novinka.model.fields import MAX_COUNT
from novinka.model.topics import LEAST_THRESHOLD, MOST_TOPICS, THRESHOLD, Dynamics, Topic

Start = Annotated[str | None, QueryParameter(description="The first day, like 2025-03-01. Default: two weeks' worth.")]
End = Annotated[str | None, QueryParameter(description="The last day. Default: that of the newest article.")]
Threshold = Annotated[float, QueryParameter(ge=LEAST_THRESHOLD, le=1, description="The least cosine of a link.")]
PerDay = Annotated[int | None, QueryParameter(ge=1, le=MOST_TOPICS, description="How many topics to fit a day.")]


@endpoint("GET", "/v1/topics", filters=True)
async def topics(
    request: Call,
    limit: Limit = 50,
    articles: Annotated[int, QueryParameter(ge=0, le=MAX_COUNT, description="How many to list with each.")] = 3,
) -> Items[Topic]:
    """Topics

    The topics of recent articles, the largest first.
    """
    return Items(await request.service.slow(request.engine.topics, limit=limit, articles=articles, at=request.at))


@endpoint("GET", "/v1/dynamics", filters=True)
async def dynamics(
    request: Call,
    start: Start = None,
    end: End = None,
    threshold: Threshold = THRESHOLD,
    topics: PerDay = None,
    timezone: Annotated[str, QueryParameter(description="Whose days to count by, like Europe/Bratislava.")] = "UTC",
) -> Dynamics:
    """How the news changed

    One topic model a day, the storylines that join their topics, and each day's novelty against the day before.
    """
    return await request.service.slow(
        request.engine.dynamics, start, end, threshold=threshold, topics=topics, timezone=timezone, at=request.at
    )
