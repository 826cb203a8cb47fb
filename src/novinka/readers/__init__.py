"""What each reader has done, in order."""

from novinka.readers.history import Act, Acts, History, reader_digest

__all__ = ["Act", "Acts", "History", "reader_digest"]
