"""Articles in, out and away."""

from datetime import datetime
from typing import Annotated, Any

from litestar.params import QueryParameter
from litestar.response import Stream

from novinka.api.call import Call
from novinka.api.endpoint import ArticleId, endpoint
from novinka.api.rows import JSON_LINES, batch_schema, json_lines
from novinka.model import Added, Article, Rule, fields

_EXAMPLE = {"id": "a1", "title": "Harbour bridge closed", "text": "Engineers found a crack.", "source": "Courier"}


@endpoint("POST", "/v1/articles", body=batch_schema(Article, _EXAMPLE))
async def add_articles(request: Call) -> Added:
    """Add or revise articles

    They are durable and usable when this answers. Sending an id again revises that article.
    Any field may be left out, and unknown fields are kept as metadata. If any row is wrong, none is stored.
    """
    return await request.service.slow(request.engine.add_articles, await request.rows(Article.checked))


@endpoint("GET", "/v1/articles")
async def article(
    request: Call, id: ArticleId, at: Annotated[datetime | None, QueryParameter(description="Default: now.")] = None
) -> dict[str, Any]:
    """One article

    Its newest revision, as it was given.
    """
    return fields.to_row(await request.service.slow(request.engine.article, id, at=fields.moment("at", at)))


@endpoint("DELETE", "/v1/articles")
async def take_down(request: Call, id: ArticleId) -> Rule:
    """Take an article down

    From the next request on it is neither offered nor quoted, even if it arrives only later or is sent again.
    Removing the rule that this returns brings it back.
    """
    return await request.service.slow(request.engine.take_down, fields.name("id", id))


@endpoint("GET", "/v1/export/articles", media_type=JSON_LINES)
async def export_articles(
    request: Call, revisions: Annotated[bool, QueryParameter(description="Earlier forms too.")] = False
) -> Stream:
    """Every article, as JSON Lines"""
    return await json_lines(request.service, request.engine.export_articles(revisions=revisions))
