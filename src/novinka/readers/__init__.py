"""What each reader has done, in order."""

from novinka.readers.history import SHOWN, Act, Acts, History, Traces, reader_digest

__all__ = ["SHOWN", "Act", "Acts", "History", "Traces", "reader_digest"]
