"""What readers like, alone and together."""

from novinka.audience.audience import Audience, Learner

__all__ = ["Audience", "Learner"]
