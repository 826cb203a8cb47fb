"""Live experiments, as plain functions: `serve` makes a reader's list, and `report` judges lists and events."""

from novinka.evaluation.experiments.lists import assign, serve
from novinka.evaluation.experiments.verdict import Report, report

__all__ = ["Report", "assign", "report", "serve"]
