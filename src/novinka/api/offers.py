"""A request that names no method is answered through the running experiment, if there is one."""

import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items
from novinka.errors import StoreError
from novinka.evaluation.experiments.live import Ask, Offer, draw
from novinka.model import Pick, fields

logger = logging.getLogger(__name__)

OpenMethod = Annotated[
    str | None,
    QueryParameter(description="`auto` is our best. Left out, it is `auto`, or a running experiment's choice."),
]


class Offered(Items[Pick], kw_only=True, omit_defaults=True):
    list: str = ""  # if an experiment served them: send it in the `list` field of impressions and clicks


async def offer(
    request: Call,
    on: str,
    ask: Ask,
    reader: str | None,
    method: str | None,
    limit: int,
    run: Callable[..., Awaitable[Any]],
) -> Offer:
    """`run` is the service's `quick` or `slow`, as suits the request if no experiment serves it."""
    service = request.service
    experiment = service.experiments.get(on) if method is None and limit and request.at is None else None
    if not (experiment and reader and (reader := fields.name("reader", reader))):
        return Offer(await run(ask, method="auto" if method is None else method, limit=limit))
    picks, served = await service.slow(draw, experiment, ask, reader, limit)
    try:
        await service.lists.add(served)
    except StoreError as error:  # the reader still gets their picks
        logger.warning("a list of the experiment %r was not kept: %s", experiment.name, error)
    return Offer(picks, served.id)
