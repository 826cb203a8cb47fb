"""What a page of items needs from the database. A first sync asks hundreds of times, so each is one lean query."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from novinka.model.feed import without_login
from novinka.model.inbox import Origin
from novinka.store.database import Database
from novinka.store.feeds import feeds, subscriptions
from novinka.store.schema import log

_BODIES = sa.select(log.c.position, log.c.body).where(log.c.position.in_(sa.bindparam("positions", expanding=True)))
_ORIGINS = sa.select(
    feeds.c.id, subscriptions.c.title, feeds.c.title, feeds.c.url, feeds.c.site, subscriptions.c.folder
).where(
    subscriptions.c.feed == feeds.c.id,
    subscriptions.c.owner == sa.bindparam("owner"),
    feeds.c.id.in_(sa.bindparam("ids", expanding=True)),
)


def origins_of(database: Database, owner: str, ids: Collection[int]) -> dict[int, Origin]:
    """Those of these feeds that the owner follows."""
    with database.reading() as connection:
        rows = connection.execute(_ORIGINS, {"owner": owner, "ids": list(ids)}).all()
    return {id: Origin(own or title or without_login(url), site, folder) for id, own, title, url, site, folder in rows}


def bodies_at(database: Database, positions: Sequence[int]) -> dict[int, bytes]:
    """For up to a few thousand positions. One that was deleted is left out."""
    with database.reading() as connection:
        return dict(connection.execute(_BODIES, {"positions": positions}).all())
