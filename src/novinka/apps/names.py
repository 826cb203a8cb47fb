"""The protocol's names for items, feeds, folders and states."""

import re

from novinka.errors import FieldError

READING_LIST, READ, STARRED = (f"user/-/state/com.google/{state}" for state in ("reading-list", "read", "starred"))
_ITEM = "tag:google.com,2005:reader/item/"
_STATE = re.compile(r"user/[^/]+/state/com\.google/(.*)")
_FOLDER = re.compile(r"user/[^/]+/label/(.*)")


def item_name(id: int) -> str:
    return f"{_ITEM}{id:016x}"


def item_id(name: str) -> int:
    """From any of the forms that apps send. One too large to be ours is 0, which is no item's."""
    digits = name.removeprefix(_ITEM)
    is_hex = digits != name or len(name) == 16
    if not re.fullmatch(r"[0-9a-fA-F]{1,16}" if is_hex else r"-?[0-9]{1,20}", digits):
        raise FieldError("i", f"{name!r:.80} is not an item id")
    id = int(digits, 16 if is_hex else 10)
    return id if 0 < id < 2**63 else 0


def feed_name(id: int) -> str:
    return f"feed/{id}"


def folder_name(folder: str) -> str:
    return f"user/-/label/{folder}"


def state_in(name: str) -> str:
    """Empty if this names no state."""
    found = _STATE.fullmatch(name)
    return found[1] if found else ""


def folder_in(name: str) -> str:
    """Empty if this names no folder."""
    found = _FOLDER.fullmatch(name)
    return found[1].strip() if found else ""
