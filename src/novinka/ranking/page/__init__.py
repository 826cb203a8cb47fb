"""A front page: the stock of stories, the rows that could be made of it, and the next few of those."""

from novinka.ranking.page.compose import Carriers, next_rows
from novinka.ranking.page.cursor import Cursor
from novinka.ranking.page.drafts import Drafter
from novinka.ranking.page.stock import Stock, window

__all__ = ["Carriers", "Cursor", "Drafter", "Stock", "next_rows", "window"]
