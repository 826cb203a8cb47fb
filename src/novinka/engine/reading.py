"""What is new to a reader: novelty, read next and the catch-up."""

from novinka.engine.core import Core


class Reading(Core):
    pass
