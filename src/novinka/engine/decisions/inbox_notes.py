"""What an item's body is given besides the article: what is new in it, and who else reports it."""

from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from novinka.arrays import Array
from novinka.engine.decisions.inbox import Inbox
from novinka.model.inbox import Outlet
from novinka.novelty import Judgement, Knowledge, judge
from novinka.ranking.picks import QUOTED

MOST_OUTLETS = 30
EARLIER_REPORTS = 8  # the latest of its story, that an item is compared with


class Notes(NamedTuple):
    news: list[str]
    news_since: Literal["revision", "reading", "reports"]
    outlets: list[Outlet]


def notes(inbox: Inbox, docs: Array, unread: Array) -> list[Notes]:
    """`unread` says which of the docs are."""
    corpus, stories, disputed = inbox.corpus, inbox.state.stories, inbox.knowledge.not_same_story
    story_of, article = stories.of_doc.array, inbox.catalog.article.array
    wanted, other_feeds = docs[unread], inbox.other_feeds(docs)
    source, source_name, url = inbox.catalog.source.array, cache(inbox.catalog.sources.__getitem__), corpus.texts.url
    judged: dict[int, Judgement] = {}
    if len(inbox.knowledge.docs) and len(wanted):
        judged = {found.doc: found for found in judge(corpus, story_of, wanted, inbox.knowledge, brief=True)}

    def outlets_of(doc: int, story: Array) -> list[Outlet]:
        """Each other source, in the order in which they took the story up, with its latest report."""
        latest = dict(zip(source[story].tolist(), story.tolist(), strict=True))
        reports = {source_name(number): report for number, report in islice(latest.items(), MOST_OUTLETS + 2)}
        for name in other_feeds.get(doc, ()):
            reports.setdefault(name, doc)
        ours = "", source_name(source.item(doc))
        return [Outlet(name, url(report)) for name, report in reports.items() if name not in ours][:MOST_OUTLETS]

    def of(doc: int, is_unread: bool) -> Notes:
        story = docs[:0]
        if stories.size.array[story_of[doc]] > 1 and article[doc] not in disputed:
            story = stories.members(story_of[doc])
            story = story[inbox.visible[story]]
            if disputed:
                story = story[~np.isin(article[story], list(disputed))]
        outlets = outlets_of(doc, story) if len(story) > 1 or doc in other_feeds else []
        if (found := judged.get(doc)) and found.verdict != "new":
            return Notes(_news(found), "revision" if found.revises else "reading", outlets)
        # An app keeps the body that it is first given, which is often before any of the story has been read.
        if is_unread and len(story) > 1 and len(earlier := story[(story < doc) & inbox.unread[story]]):
            known = Knowledge(earlier[-EARLIER_REPORTS:].astype(np.int64))
            return Notes(_news(judge(corpus, story_of, np.array([doc]), known, brief=True)[0]), "reports", outlets)
        return Notes([], "reports", outlets)

    return list(map(of, docs.tolist(), unread.tolist()))


def _news(found: Judgement) -> list[str]:
    return found.highlights(QUOTED) if found.verdict == "update" else []
