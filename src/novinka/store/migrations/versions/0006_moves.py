"""Where a feed has moved to, apart from the address that it was subscribed by."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("novinka_feeds", sa.Column("moved", sa.Text))
