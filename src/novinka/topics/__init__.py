"""LDA topics, and storylines across days."""

from novinka.topics.current import TopicModel, Topics

__all__ = ["TopicModel", "Topics"]
