"""The feeds that are followed."""

from novinka.engine.core import Core


class Subscribing(Core):
    pass
