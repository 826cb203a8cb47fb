"""Accounts, their passes, and failed sign-ins."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "novinka_accounts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("is_owner", sa.Boolean, nullable=False),
        sa.Column("password", sa.Text),
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("preferences", sa.Text, nullable=False),
    )
    op.create_table(
        "novinka_passes",
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        *[sa.Column(name, sa.Text, nullable=False) for name in ("id", "account", "kind", "label")],
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("expires", sa.BigInteger),
    )
    op.create_table(
        "novinka_attempts",
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
    )
