"""Everything that follows from the log."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import Stemmer
import xxhash

from novinka.arrays import Columns
from novinka.corpus import Corpus
from novinka.engine import facts
from novinka.engine.gate import Gate
from novinka.errors import StoreTooNewError
from novinka.model import Event
from novinka.readers import History
from novinka.store import Entry, Mark
from novinka.stories import Stories

_DERIVING_CODE = ("arrays/*.py", "text/*.py", "corpus/*.py", "stories/*.py", "readers/*.py", "engine/state.py")


class State(Columns):
    def __init__(self) -> None:
        self.mark = Mark(0, 0)  # how much of the log this reflects
        self.corpus = Corpus()
        self.stories = Stories()
        self.history = History()
        self.gate = Gate(self.corpus.catalog)

    def apply(self, entries: Sequence[Entry]) -> None:
        """Follow the log. A follower decides nothing: stories and languages are among the facts."""
        for kind, run in groupby(entries, attrgetter("kind")):
            match kind:
                case facts.ARTICLE:
                    revisions, stories = zip(*map(facts.read_article, run), strict=True)
                    self.corpus.add(revisions)
                    self.stories.apply(self.corpus, len(self.corpus) - len(revisions), stories)
                case facts.EVENT:
                    self.add_events([facts.read_event(entry.body) for entry in run])
                case facts.MERGE:
                    for entry in run:
                        self.stories.merge(*facts.read_merge(entry.body))
                case _:
                    raise StoreTooNewError(f"its log holds facts of the kind {kind!r}")
        self.mark = Mark(entries[-1].position, entries[-1].logged)

    def add_events(self, events: Sequence[Event]) -> None:
        self.history.add(events, self.corpus)


@cache
def code_version() -> str:
    """Changes whenever the state would be derived differently, so that no checkpoint outlives its code."""
    package = Path(__file__).parents[1]
    version = xxhash.xxh3_64(f"{Stemmer.version()} {unicodedata.unidata_version}".encode())
    for pattern in _DERIVING_CODE:
        for path in sorted(package.glob(pattern)):
            version.update(path.read_bytes())
    return version.hexdigest()
