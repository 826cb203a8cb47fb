"""Choosing what to offer a reader: candidates, their order, and the picks and quotes that result."""

from novinka.ranking.catch_up import catch_up
from novinka.ranking.more_like_this import more_like_this
from novinka.ranking.picks import to_pick
from novinka.ranking.read_next import read_next
from novinka.ranking.view import View

READ_NEXT_METHODS = {"auto": read_next, "more-like-this": more_like_this}

__all__ = ["READ_NEXT_METHODS", "View", "catch_up", "to_pick"]
