"""Live experiments. `serve` makes a reader's list and `report` judges lists and events; the rest use an engine's."""

from novinka.evaluation.experiments.lists import assign, serve
from novinka.evaluation.experiments.live import Offer, read_next, recommend, report_on
from novinka.evaluation.experiments.verdict import Report, report

__all__ = ["Offer", "Report", "assign", "read_next", "recommend", "report", "report_on", "serve"]
