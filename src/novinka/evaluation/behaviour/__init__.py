"""Which metric fits our readers? How they go down lists, estimated from impressions and clicks."""

from novinka.evaluation.behaviour.study import Behaviour, study

__all__ = ["Behaviour", "study"]
