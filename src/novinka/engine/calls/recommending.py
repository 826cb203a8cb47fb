"""What each reader is likely to want."""

import logging
from collections.abc import Iterable
from datetime import datetime

import numpy as np

from novinka.arrays import Array, Names
from novinka.audience import plsi
from novinka.audience.forest import Forest
from novinka.audience.interest import subject_name, subjects_of
from novinka.audience.steps import DAY
from novinka.corpus.catalog import CLOCK_SKEW, SECOND
from novinka.engine import facts
from novinka.engine.calls.core import Core, clock
from novinka.errors import FieldError, UnknownChoiceError
from novinka.model import Pick, fields
from novinka.model.event import article_ids
from novinka.model.interests import LEAST_CLICKS, MAX_DAYS, Interests, ReaderInterests
from novinka.model.rules import positive
from novinka.ranking import View, blend, learning
from novinka.ranking.profile import profile
from novinka.ranking.recommend import RECOMMEND_METHODS, rank, recommend
from novinka.ranking.scene import Scene, Taste

logger = logging.getLogger(__name__)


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

        if (days is not None and not fields.count("days", days, MAX_DAYS)) or not fields.count("least", least):
            raise FieldError("days" if least else "least", "must be 1 or more")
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
        if method not in RECOMMEND_METHODS:
            raise UnknownChoiceError("method", method, RECOMMEND_METHODS)
        now = clock(at)
        state, passage = self._passage_at(now)
        scene = state.scene(passage, now / SECOND)
        view = View(state.corpus, state.stories.of_doc.array, passage.visible, self._reader(state, reader))
        taste = Taste(
            scene,
            state.history.readers.find(fields.name("reader", reader)),
            region=fields.name("region", region),
            half_life=positive("half_life", half_life, MAX_DAYS),
        )
        return scene, view, taste

    def _maintain_audience(self, now: int) -> None:
        self._fit_communities(now / SECOND)
        for kind in ("clicks", "lists"):
            self._try_blend(kind)

    def _fit_communities(self, now: float) -> None:
        with self._replica.lock:
            state = self._replica.current()
            if not state.audience.communities.is_due(state.audience.clicks, state.audience.trends.clock(now)):
                return
            clicks = state.audience.clicks.latest(plsi.MOST_CLICKS)
        if len(clicks):
            articles, counts, time = plsi.fit(clicks)
            with self._replica.lock:
                ids = "\n".join(state.corpus.catalog.ids[article] for article in articles.tolist())
            model = {"articles": np.frombuffer(ids.encode(), np.uint8), "counts": counts, "time": np.array(time)}
            self._replica.publish_model("audience.plsi", model)

    def _try_blend(self, kind: str) -> None:
        """Each trial is logged, so that no process repeats it. A blend is logged only if it won."""
        with self._replica.lock:
            learner = self._replica.current().audience.learners()[kind]
            if not learning.is_due(learner):
                return
            choices = learner.samples.choices()
            serving = (learner.forest if blend.has_trees(learner) else Forest()).model()
        quality: dict[str, float] = {}
        if len(choices.sizes) >= learning.LEAST_CHOICES:
            try:
                quality, winner = learning.trial(choices, serving)
            except (ImportError, OSError) as error:
                logger.warning("the blend is not learned, since LightGBM cannot load; install OpenMP (%s)", error)
            else:
                logger.info("blend from %s, on later data: %s; %s", kind, quality, "replaced" if winner else "kept")
                if winner:
                    recipe = np.array(blend.RECIPE, np.uint64)
                    self._replica.publish_model(f"audience.blend.{kind}", {**winner, "recipe": recipe})
        self._replica.publish_model(f"audience.trial.{kind}", {name: np.array(q) for name, q in quality.items()})
