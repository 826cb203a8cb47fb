"""Search."""

from novinka.engine.core import Core


class Searching(Core):
    def _maintain_search(self, now: int) -> None:
        pass
