"""A log, run again in time order through the serving path: every method ranks first, and learns afterwards."""

from novinka.evaluation.replay.results import Replay, Result
from novinka.evaluation.replay.running import replay

__all__ = ["Replay", "Result", "replay"]
