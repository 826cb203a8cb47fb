"""From judged docs to what the caller is given."""

from novinka.model import Pick
from novinka.novelty import Judgement
from novinka.ranking.view import View

QUOTED = 2  # new sentences per pick


def to_pick(view: View, judgement: Judgement, score: float, reason: str = "", *, earlier: bool = False) -> Pick:
    """With no `reason`, the verdict is given in words. An `earlier` doc came out before the one being read."""
    doc, catalog, texts = judgement.doc, view.corpus.catalog, view.corpus.texts
    return Pick(
        id=catalog.id_of(doc),
        title=texts.title(doc),
        url=texts.url(doc),
        source=catalog.source_of(doc),
        published=catalog.published_at(doc),
        story=str(view.story_of.item(doc)),
        score=score,
        reason=reason or _in_words(judgement, earlier),
        verdict=judgement.verdict,
        new_sentences=judgement.highlights(QUOTED),
    )


def _in_words(judgement: Judgement, earlier: bool) -> str:
    if judgement.verdict == "new":
        return "Another story, on a similar subject"
    if judgement.verdict == "repeat":
        return "Repeats what you have read"
    if judgement.revises:
        return "Revised since you read it"
    if earlier:
        return "An earlier report, with details that you have not read"
    return (
        "Differs from what you read in a figure, a name or a denial"
        if judgement.changes
        else "Adds to a story that you know"
    )
