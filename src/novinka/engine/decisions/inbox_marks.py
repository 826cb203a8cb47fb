"""The events that a reader app's marks stand for."""

from typing import Any

import numpy as np

from novinka.arrays import Array
from novinka.engine.decisions.inbox import Inbox
from novinka.model.fields import from_microseconds
from novinka.model.inbox import Mark


def events_for(inbox: Inbox, docs: Array, mark: Mark, now: int) -> list[dict[str, Any]]:
    """Those that change something. Any correction that the inbox lacks comes after `now`, and so stays unread."""
    catalog = inbox.catalog
    if mark == "read":
        docs = docs[~inbox.read[docs]]
    elif mark != "unread":
        docs = docs[inbox.starred[catalog.latest.array[catalog.article.array[docs]]] != (mark == "star")]
    time = from_microseconds(now)
    events = [{"type": mark, "article": catalog.id_of(doc), "time": time} for doc in docs.tolist()]
    if mark == "read":  # of an outdated revision: dated to its last moment, or it would hide the correction
        for i in np.flatnonzero(~catalog.live.array[docs]).tolist():
            revisions = list(catalog.revisions(int(catalog.latest.array[catalog.article.array[docs[i]]])))
            events[i]["time"] = from_microseconds(int(catalog.seen.array[revisions[revisions.index(docs[i]) - 1]]) - 1)
    return events
