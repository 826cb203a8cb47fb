"""Keeping a store current with the feeds that it follows. See docs/feeds.md."""

from novinka.feeds.door import FetchError
from novinka.feeds.poller import Poller

__all__ = ["FetchError", "Poller"]
