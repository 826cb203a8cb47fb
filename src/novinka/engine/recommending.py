"""What each reader is likely to want."""

import logging
from collections.abc import Iterable
from datetime import datetime

import numpy as np

from novinka.audience import plsi
from novinka.audience.forest import Forest
from novinka.corpus.catalog import SECOND
from novinka.engine.core import clock
from novinka.engine.reading import Reading
from novinka.errors import UnknownChoiceError
from novinka.model import Pick, fields
from novinka.model.event import article_ids
from novinka.model.rules import positive
from novinka.ranking import View, blend, learning
from novinka.ranking.recommend import RECOMMEND_METHODS, rank, recommend
from novinka.ranking.scene import Scene, Taste

logger = logging.getLogger(__name__)

MAX_HALF_LIFE = 36_500  # days


class Recommending(Reading):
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
            docs = scene.corpus.catalog.docs_of(ids).astype(np.int64)
            docs = docs[docs >= 0]
            return rank(scene, view, taste, method, docs[scene.visible[docs]])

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
            region=max(state.audience.clicks.regions.find(fields.name("region", region)), 0) if region else 0,
            half_life=positive("half_life", half_life, MAX_HALF_LIFE),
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
