"""Who may call the HTTP API."""

from novinka.engine.core import Core


class Access(Core):
    pass
