"""Keys."""

from typing import Annotated

import msgspec
from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, endpoint
from novinka.model.key import Key


class NewKey(msgspec.Struct, forbid_unknown_fields=True):
    """With `origins` the key is publishable, for those sites. Without, it is secret."""

    name: str = ""
    origins: Annotated[list[str], msgspec.Meta(min_length=1)] | msgspec.UnsetType = msgspec.UNSET


@endpoint("POST", "/v1/keys", body=NewKey)
async def create_key(request: Call) -> Key:
    """Make a key

    Only this answer holds a secret key's token.
    """
    wanted = await request.parsed(NewKey)
    key = await request.service.slow(request.engine.create_key, wanted.name, origins=wanted.origins or ())
    request.service.announce_keys()
    return key


@endpoint("GET", "/v1/keys")
async def keys(request: Call) -> Items[Key]:
    """Every key, oldest first"""
    return Items(await request.service.slow(request.engine.keys))


@endpoint("DELETE", "/v1/keys", status=204)
async def revoke_key(request: Call, id: Annotated[str, QueryParameter(description="A key's id.")]) -> None:
    """Revoke a key"""
    await request.service.slow(request.engine.revoke_key, id)
    request.service.announce_keys()
