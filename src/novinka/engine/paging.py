"""The front page."""

from novinka.engine.core import Core


class Paging(Core):
    def _maintain_navigation(self, now: int) -> None:
        pass
