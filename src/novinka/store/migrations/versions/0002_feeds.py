"""Feeds, subscriptions, and what polling remembers."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _required(kind: type[sa.types.TypeEngine], names: str) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "novinka_feeds",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "title site etag modified digest error"),
        *_required(sa.BigInteger, "interval due checked succeeded downloaded failures leased articles"),
    )
    op.create_table(
        "novinka_subscriptions",
        sa.Column("feed", sa.Integer, primary_key=True),
        sa.Column("owner", sa.Text, primary_key=True),
        *_required(sa.Text, "title folder"),
        *_required(sa.Boolean, "full_text"),
    )
    op.create_table(
        "novinka_items",
        sa.Column("feed", sa.Integer, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *_required(sa.Text, "article"),
        *_required(sa.Boolean, "page_tried"),
        *_required(sa.BigInteger, "guid link title text published"),
        *_required(sa.LargeBinary, "words"),
    )
    op.create_index("novinka_items_link", "novinka_items", ["link"])
    op.create_table("novinka_pauses", sa.Column("host", sa.Text, primary_key=True), *_required(sa.BigInteger, "until"))
