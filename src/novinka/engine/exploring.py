"""Topics, and how stories change from day to day."""

from novinka.engine.core import Core


class Exploring(Core):
    def _maintain_topics(self, now: int) -> None:
        pass
