"""A story in order of time: what each article added to those before it, and which it merely repeats."""

from dataclasses import replace

import numpy as np

from novinka.arrays import Array
from novinka.model.views import Report
from novinka.novelty import Knowledge
from novinka.novelty.background import backgrounds
from novinka.ranking.picks import QUOTED
from novinka.ranking.view import View


def story_docs(view: View, members: Array, doc: int) -> Array:
    """Those `members` of a doc's story that may be shown, oldest first, less any that the reader has said are not."""
    catalog, disputed = view.corpus.catalog, view.reader.knowledge.not_same_story
    if catalog.article.array[doc] in disputed:
        return np.array([doc])
    docs = members[view.visible[members] & ~np.isin(catalog.article.array[members], list(disputed))].astype(np.int64)
    return docs[catalog.published.array[docs].argsort(kind="stable")]


def closest(view: View, doc: int, knowledge: Knowledge) -> int | None:
    """The known doc that is most like this one, among those that may be shown."""
    near = backgrounds(view.corpus, view.story_of, np.array([doc]), knowledge).docs[0].tolist()
    return next((other for other in near if other >= 0 and view.visible[other]), None)


def timeline(view: View, docs: Array, first: int) -> list[Report]:
    """From place `first` on. A repeat is folded under its original, which is listed even if it is older than that."""
    catalog, texts = view.corpus.catalog, view.corpus.texts
    places = {doc: place for place, doc in enumerate(docs.tolist())}
    corrections = Knowledge(not_repeats=view.reader.knowledge.not_repeats)
    reports: list[Report] = []
    holders: dict[int, Report] = {}  # for each doc, its own report or the one that it is folded under

    def enter(doc: int) -> Report:
        if doc not in holders:
            before = replace(corrections, docs=np.sort(docs[: places[doc]]))
            [found] = view.judge(np.array([doc]), before, brief=False)
            original = closest(view, doc, before) if found.verdict == "repeat" and places[doc] >= first else None
            report = Report(
                id=catalog.id_of(doc),
                title=texts.title(doc),
                source=catalog.source_of(doc),
                published=catalog.published_at(doc),
                novelty=found.score,
                adds=found.highlights(QUOTED),
                changes=found.changes,
                repeats=[],
            )
            holders[doc] = report if original is None else enter(original)
            (reports if original is None else holders[doc].repeats).append(report)
        return holders[doc]

    for doc in docs[first:].tolist():
        enter(doc)
    return sorted(reports, key=lambda report: report.published)
