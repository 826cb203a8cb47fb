"""The Engine's calls, one group to a file. A group's bases are the groups whose calls it makes; all rest on `Core`."""
