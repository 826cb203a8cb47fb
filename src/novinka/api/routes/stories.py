"""Stories."""

from typing import Annotated

from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, Limit, endpoint
from novinka.errors import FieldError
from novinka.model import Story


@endpoint("GET", "/v1/stories", filters=True)
async def stories(
    request: Call,
    limit: Limit = 10,
    days: Annotated[float, QueryParameter(ge=0, description="Back from the newest article; 0 for all time.")] = 3,
) -> Items[Story]:
    """The biggest stories

    Most outlets first, then most articles.
    """
    return Items(await request.service.slow(request.engine.stories, limit=limit, days=days or None, at=request.at))


@endpoint("GET", "/v1/story", filters=True)
async def story(
    request: Call,
    id: Annotated[str | None, QueryParameter(description="A story's id, even from before a merge.")] = None,
    article: Annotated[str | None, QueryParameter(description="Or the id of one of its articles.")] = None,
) -> Story:
    """One story"""
    if id and not article:
        return await request.service.quick(request.engine.story, id, at=request.at)
    if article and not id:
        return await request.service.quick(request.engine.story_of, article, at=request.at)
    raise FieldError("id", "give either this or article")
