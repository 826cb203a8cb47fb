"""What each reader has done, in order."""

from novinka.readers.history import Act, Acts, History

__all__ = ["Act", "Acts", "History"]
