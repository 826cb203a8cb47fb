"""The people who sign in."""

from novinka.engine.core import Core


class Accounts(Core):
    pass
