"""What each reader is likely to want."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np

from novinka.arrays import Array, Names
from novinka.audience.interest import subject_name, subjects_of
from novinka.audience.steps import DAY
from novinka.corpus.catalog import CLOCK_SKEW, SECOND
from novinka.engine import facts
from novinka.engine.calls.core import Core, clock
from novinka.model import Pick, fields
from novinka.model.event import article_ids
from novinka.model.interests import LEAST_CLICKS, MAX_DAYS, Interests, ReaderInterests
from novinka.model.rules import positive
from novinka.ranking import View
from novinka.ranking.profile import profile
from novinka.ranking.recommend import RECOMMEND_METHODS, rank, recommend
from novinka.ranking.scene import Scene, Taste


class Recommending(Core):
    def recommend(
        self,
        reader: str | None = None,
        *,
        limit: int = 10,
        method: str = "auto",
        region: str | None = None,
        half_life: float | None = None,
        at: datetime | None = None,
    ) -> list[Pick]:
        """Articles for this reader, best first. Someone we have not met gets what is big, popular and new.

        `region` replaces the last one that their events named. With `half_life`, in days, old interests fade.
        """
        limit = fields.count("limit", limit)
        with self._replica.lock:
            return recommend(*self._request(reader, method, region, half_life, at), method, limit)

    def rank(
        self,
        reader: str | None,
        articles: Iterable[str],
        *,
        method: str = "auto",
        region: str | None = None,
        half_life: float | None = None,
        at: datetime | None = None,
    ) -> list[Pick]:
        """These articles, each once and best first, less any that are unknown or may not be shown."""
        ids = article_ids("articles", articles)
        with self._replica.lock:
            scene, view, taste = self._request(reader, method, region, half_life, at)
            docs = scene.corpus.catalog.docs_of(ids)
            docs = docs[docs >= 0]
            return rank(scene, view, taste, method, docs[scene.visible[docs]])

    def interests_of(
        self, reader: str, *, half_life: float | None = None, at: datetime | None = None
    ) -> ReaderInterests:
        """A reader's lasting interest in each subject, beside what the public is reading."""
        with self._replica.lock:
            scene, _, taste = self._request(reader, "interest", None, half_life, at)
            return profile(scene, taste, fields.name("reader", reader))

    def interests(self, *, days: int | None = None, least: int = LEAST_CLICKS, at: datetime | None = None) -> Interests:
        """How interests drift and differ by region, in periods of `days`. This reads every click in the log.

        A reader's own distribution counts in the periods in which they made at `least` so many clicks.
        """
        from novinka.audience.study import Log, study

        if days is not None:
            fields.count("days", days, MAX_DAYS, least=1)
        fields.count("least", least, least=1)
        now, ids, regions = clock(at), Names(), Names()
        reader, article, region, time = self._logged_clicks(ids, regions)
        with self._replica.lock:
            state, visible = self._state_at(now)
            catalog = state.corpus.catalog
            docs = catalog.docs_of(ids.since(0))[article]
            kept = np.append(visible, False)[docs] & (time <= now + CLOCK_SKEW)
            numbers, subject = np.unique(subjects_of(catalog, docs[kept]), return_inverse=True)
            subjects = [subject_name(catalog, number) for number in numbers.tolist()]
        log = Log(reader[kept], time[kept] // int(DAY * SECOND), subject, region[kept])
        return study(log, subjects, regions.since(0), days, least)

    def _logged_clicks(self, ids: Names, regions: Names) -> Array:
        """Rows of readers, articles, regions and microseconds, for each reader's first click on each article."""
        readers, parts = Names(), [np.zeros((4, 0), np.int64)]
        regions.add_all([""])
        for entries in self._replica.log.read(kind=facts.EVENT):
            clicks = [event for entry in entries if (event := facts.read_event(entry.body)).type == "click"]
            columns = (
                readers.add_all([click.reader for click in clicks]),
                ids.add_all([click.article for click in clicks]),
                regions.add_all([click.region for click in clicks]),
                [fields.microseconds(click.time) for click in clicks if click.time],
            )
            parts.append(np.array(columns, np.int64))
        rows = np.hstack(parts)
        return rows[:, np.unique(rows[0] << 32 | rows[1], return_index=True)[1]]

    def _request(
        self, reader: str | None, method: object, region: str | None, half_life: float | None, at: datetime | None
    ) -> tuple[Scene, View, Taste]:
        fields.choice("method", method, RECOMMEND_METHODS)
        now = clock(at)
        state, passage = self._passage_at(now)
        scene = state.scene(passage, now / SECOND)
        view = state.view(passage.visible, self._reader(state, reader))
        taste = Taste(
            scene,
            state.history.readers.find(fields.name("reader", reader)),
            region=fields.name("region", region),
            half_life=positive("half_life", half_life, MAX_DAYS),
        )
        return scene, view, taste
