"""Editorial rules."""

from typing import Annotated, Any

from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, endpoint, schema_of
from novinka.model import Rule
from novinka.model.rules import ACTIONS

_RULE = schema_of(Rule) | {"examples": [{"action": "boost", "category": "local", "factor": 2}]}
_RULE["properties"]["action"]["enum"] = list(ACTIONS)


@endpoint("POST", "/v1/rules", body=_RULE)
async def set_rule(request: Call) -> Rule:
    """Add a rule, or replace the one with its id

    It holds from the next request on, on every endpoint, and for articles that arrive later.
    """
    return await request.service.slow(request.engine.set_rule, await request.parsed(dict[str, Any]))


@endpoint("GET", "/v1/rules")
async def rules(request: Call) -> Items[Rule]:
    """Every rule, oldest first"""
    return Items(await request.service.quick(request.engine.rules))


@endpoint("DELETE", "/v1/rules", status=204)
async def remove_rule(request: Call, id: Annotated[str, QueryParameter(description="A rule's id.")]) -> None:
    """Remove a rule

    What it took down comes back.
    """
    await request.service.slow(request.engine.remove_rule, id)
