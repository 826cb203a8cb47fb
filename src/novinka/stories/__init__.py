"""Online clustering of articles into stories. docs/methods/stories.md describes the method."""

from novinka.stories.stories import Stories

__all__ = ["Stories"]
