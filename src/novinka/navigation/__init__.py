"""What a reader's way through the rows of a page says about the rows to come."""

from novinka.navigation.features import Features
from novinka.navigation.model import TOUCH, Model
from novinka.navigation.navigation import Navigation, Visit

__all__ = ["TOUCH", "Features", "Model", "Navigation", "Visit"]
