"""Many facts by their positions, in one query."""

from collections.abc import Sequence

import sqlalchemy as sa

from novinka.store.database import Database
from novinka.store.schema import log

_BODIES = sa.select(log.c.position, log.c.body).where(log.c.position.in_(sa.bindparam("positions", expanding=True)))


def bodies_at(database: Database, positions: Sequence[int]) -> dict[int, bytes]:
    """For up to a few thousand positions. One that was deleted is left out."""
    with database.reading() as connection:
        return dict(connection.execute(_BODIES, {"positions": positions}).all())
