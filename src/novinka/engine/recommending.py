"""What each reader is likely to want."""

from novinka.engine.core import Core


class Recommending(Core):
    def _maintain_audience(self, now: int) -> None:
        pass
