"""Search."""

from functools import partial
from typing import Annotated, Literal

from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, Limit, Reader, endpoint
from novinka.api.problems import RefusalError
from novinka.model.fields import MAX_COUNT
from novinka.model.search import MAX_OFFSET, Hit, SearchModel, SearchOrder, Syntax

_SYNTAX: dict[str, Syntax] = {"true": True, "false": False, "lenient": "lenient"}

# Anyone can read a publishable key off a page, so it cannot ask for work that holds other requests up.
_PUBLIC_MODELS = ("auto", "bm25", "boolean")
_PUBLIC_LENGTH, _PUBLIC_DEPTH = 300, 1_000


class Results(Items[Hit]):
    next_offset: int | None  # null when this page is not full, or the next may not be asked for
    normal_form: list[str] | None  # with `explain`: the conjunctions, of which an article must meet one


@endpoint("GET", "/v1/search", visitors=True, filters=True)
async def search(
    request: Call,
    q: Annotated[str, QueryParameter(description="The query.")],
    model: Annotated[SearchModel, QueryParameter(description="`auto` is our best.")] = "auto",
    limit: Limit = 10,
    offset: Annotated[int, QueryParameter(ge=0, le=MAX_OFFSET, description="How many results to skip.")] = 0,
    syntax: Annotated[
        Literal["true", "false", "lenient"],
        QueryParameter(description="`false` reads the query as plain words; `lenient`, only a malformed one."),
    ] = "true",
    sort: Annotated[SearchOrder, QueryParameter(description="The order of the results.")] = "relevance",
    one_per_story: Annotated[bool, QueryParameter(description="Only the first article of each story.")] = False,
    reader: Reader = None,
    only_new: Annotated[bool, QueryParameter(description="Only what is new to the reader.")] = False,
    relevant: Annotated[list[str] | None, QueryParameter(description="Ids of good results, to learn from.")] = None,
    feedback: Annotated[
        int | None, QueryParameter(ge=0, le=MAX_COUNT, description="Learn from this many of the first results.")
    ] = None,
    p: Annotated[float, QueryParameter(ge=1, description="For `pnorm`.")] = 2,
    dimensions: Annotated[int, QueryParameter(ge=1, le=100, description="For `lsi`.")] = 100,
    snippets: Annotated[bool, QueryParameter(description="Fill in `headline` and `snippet`.")] = True,
    explain: Annotated[bool, QueryParameter(description="Say what makes up each score.")] = False,
) -> Results:
    """Search

    A query has words, "phrases", AND, OR, NOT, -word, brackets, title:, source:, category:, after: and before:.
    Snippets are plain text; their `marks` count code points.
    A publishable key has the models auto, bm25 and boolean, queries of 300 characters, and the first 1,000 results.
    """
    if request.is_public:
        for field, refused in (
            ("model", model not in _PUBLIC_MODELS),
            ("q", len(q) > _PUBLIC_LENGTH),
            ("offset", offset + limit > _PUBLIC_DEPTH),
        ):
            if refused:
                raise RefusalError(403, field, "is beyond what a publishable key may ask for; use a secret key")
    engine, reader = request.engine, request.required_reader(reader) if only_new else request.reader(reader)
    hits = await request.service.slow(
        partial(
            engine.search, q, model=model, limit=limit, offset=offset, syntax=_SYNTAX[syntax], sort=sort,
            one_per_story=one_per_story, reader=reader, only_new=only_new, relevant=relevant, feedback=feedback,
            p=p, dimensions=dimensions, snippets=snippets, explain=explain, at=request.at,
        )
    )  # fmt: skip
    form = await request.service.slow(engine.normal_form, q, model=model, syntax=_SYNTAX[syntax]) if explain else None
    deepest = _PUBLIC_DEPTH - limit if request.is_public else MAX_OFFSET
    return Results(hits, offset + limit if hits and len(hits) == limit and offset + limit <= deepest else None, form)
