"""A whole front page."""

from typing import Annotated

import msgspec
from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Reader, endpoint
from novinka.errors import FieldError
from novinka.model.page import CARDS, MAX_CARDS, MAX_ROWS, ROWS, Page, RowPlan

VISITOR_PLANS = 20  # each may be a search

Cursor = Annotated[str | None, QueryParameter(description="From the last answer, for the next rows.")]
Rows = Annotated[int, QueryParameter(ge=1, le=MAX_ROWS, description="How many rows to return, at most.")]
Cards = Annotated[int, QueryParameter(ge=1, le=MAX_CARDS, description="How many picks a row has, at most.")]
Touch = Annotated[bool, QueryParameter(description="On a touch screen, where a swipe may be an accident.")]


class Layout(msgspec.Struct, forbid_unknown_fields=True):
    layout: list[RowPlan]


@endpoint("GET", "/v1/page", visitors=True, filters=True)
async def front_page(
    request: Call,
    reader: Reader = None,
    cursor: Cursor = None,
    rows: Rows = ROWS,
    cards: Cards = CARDS,
    touch: Touch = False,
) -> Page:
    """Front page

    Rows of picks, with one pick per story on the whole page. Ask again with the `cursor` until it is null.
    The next rows adapt to the `row`, `impression` and `click` events that named the earlier ones.
    """
    return await _page(request, reader, cursor, rows, cards, touch, None)


@endpoint("POST", "/v1/page", visitors=True, filters=True, body=Layout)
async def own_front_page(
    request: Call,
    reader: Reader = None,
    cursor: Cursor = None,
    rows: Rows = ROWS,
    cards: Cards = CARDS,
    touch: Touch = False,
) -> Page:
    """Front page, with rows of your own

    Send the same layout with each cursor. Nothing is stored.
    """
    layout = (await request.parsed(Layout)).layout
    if request.is_public and len(layout) > VISITOR_PLANS:
        raise FieldError("layout", f"is over a publishable key's limit of {VISITOR_PLANS} rows")
    return await _page(request, reader, cursor, rows, cards, touch, layout)


async def _page(
    request: Call,
    reader: str | None,
    cursor: str | None,
    rows: int,
    cards: int,
    touch: bool,
    plans: list[RowPlan] | None,
) -> Page:
    request.spend(min(rows * cards // 100, 10))  # a whole page at once costs as much as asking for it in parts
    return await request.service.slow(
        request.engine.front_page,
        request.reader(reader),
        cursor=cursor,
        rows=rows,
        cards=cards,
        layout=plans,
        touch=touch,
        at=request.at,
    )
