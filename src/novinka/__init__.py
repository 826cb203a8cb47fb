"""Novinka: news that is relevant, and new to you."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from novinka.errors import BadRowsError, ClusterError, InputError, NotFoundError, NovinkaError, StoreError

if TYPE_CHECKING:
    from novinka.engine import Engine
    from novinka.model import Article, Event, Novelty, Pick, Quote, Rule, Story

__all__ = [
    "Article",
    "BadRowsError",
    "ClusterError",
    "Engine",
    "Event",
    "InputError",
    "NotFoundError",
    "Novelty",
    "NovinkaError",
    "Pick",
    "Quote",
    "Rule",
    "StoreError",
    "Story",
]


def __getattr__(name: str) -> Any:
    """Numba and SQLAlchemy take half a second to load, so they wait until the Engine is asked for."""
    if name not in __all__:
        raise AttributeError(f"module 'novinka' has no attribute {name!r}")
    return getattr(import_module("novinka.engine" if name == "Engine" else "novinka.model"), name)
