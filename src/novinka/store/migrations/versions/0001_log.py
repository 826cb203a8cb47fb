"""The ordered log."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "novinka_log",
        sa.Column(
            "position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False
        ),
        sa.Column("logged", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("key", sa.LargeBinary),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    keyed = sa.text('"key" IS NOT NULL')
    op.create_index("novinka_log_key", "novinka_log", ["key"], unique=True, sqlite_where=keyed, postgresql_where=keyed)
