"""The engine's side of the pages, and the marking of sentences."""

from datetime import UTC, datetime, timedelta
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from novinka.demo import FIRST_READ, READER, load_sample
from novinka.formats.markup import sanitised, text_of
from novinka.model import Article
from novinka.model.feed import Item, Listing, Poll, Subscription
from novinka.web.body import body


def test_a_timeline_folds_copies_under_their_original(engine):
    load_sample(engine)
    whole = engine.timeline(FIRST_READ)
    first, *later = whole.reports
    assert first.id == FIRST_READ
    assert "bridge-closed-courier" in [repeat.id for repeat in first.repeats]
    assert all(report.novelty > 0 and report.adds for report in later)
    everything = [each.id for report in whole.reports for each in (report, *report.repeats)]
    assert sorted(everything) == sorted(engine.story_of(FIRST_READ).articles)

    part = engine.timeline(FIRST_READ, skip=whole.size - 2, limit=1)  # only the first copy, which brings its original
    assert [(report.id, len(report.repeats)) for report in part.reports] == [(FIRST_READ, 1)]


def test_a_correction_is_marked_against_the_revision_that_was_read(engine):
    text = "The dam will cost {} million crowns. Work starts in May."
    engine.add_articles([{"id": "dam", "title": "Dam approved", "text": text.format(48)}])
    engine.record([{"reader": "ana", "article": "dam"}])
    assert engine.opened("dam", reader="ana").verdict == "new"
    engine.add_articles([{"id": "dam", "title": "Dam approved", "text": text.format(84)}])
    assert engine.marks("ana", ["dam"]).read == set()
    engine.record([{"reader": "ana", "article": "dam"}])
    opened = engine.opened("dam", reader="ana")
    assert (opened.revised, opened.new_sentences) == (True, ["The dam will cost 84 million crowns."])


def test_what_a_repeat_repeats_is_not_named_once_it_is_withdrawn(engine):
    load_sample(engine)
    assert engine.opened("bridge-closed-courier", reader=READER).closest.id == FIRST_READ
    engine.take_down(FIRST_READ)
    assert engine.opened("bridge-closed-courier", reader=READER).closest is None


def test_latest_pages_through_equal_times(engine):
    day = datetime(2024, 1, 1, tzinfo=UTC)
    engine.add_articles({"id": n, "title": f"Item {n}", "published": day + timedelta(n // 4)} for n in range(10))
    first = engine.latest(limit=3)
    engine.add_articles([{"id": "newer", "title": "Newer"}])
    rest = engine.latest(cursor=first.cursor, limit=7)
    assert ([pick.id for pick in first.picks + rest.picks], rest.cursor) == (list("9876543210"), None)


def test_an_item_in_two_feeds_is_in_the_list_of_each_and_its_story_names_both(engine):
    account, feeds = engine.add_account("ana", None), []
    for name, owner in (("shared", ""), ("own", "ana")):
        url = f"https://{name}.example/feed"
        feeds += engine.subscribe([Subscription(url)], owner=owner)
        article = Article(title="A walk in the hills", text=f"By {name}.", url="https://blog.example/1", source=name)
        engine.deliver(Poll(feeds[-1], url), Listing(name, "", [Item("1", article)]))
    ana = engine.as_account(account)
    (pick,) = ana.latest().picks
    assert [ana.latest(feeds=[feed]).picks for feed in feeds] == [[pick], [pick]]
    assert sorted(ana.timeline(pick.id).sources) == ["own", "shared"]
    assert engine.shared().timeline(engine.shared().latest().picks[0].id).sources == ["shared"]


def test_the_profile_counts_topics_and_stories(engine):
    load_sample(engine)
    assert (engine.profile("nobody").covered, engine.profile("nobody").depth) == (0, 0)
    one = engine.profile(READER)
    assert (one.read, [interest.name for interest in one.interests]) == (1, ["Transport"])
    assert {topic.known for topic in one.deepest} == {1}
    engine.record({"reader": READER, "type": "read", "article": article.id} for article in engine.export_articles())
    every = engine.profile(READER)
    assert (every.covered, every.depth, every.untouched) == (every.topics, 1, [])


def test_a_mark_runs_across_tags():
    article = Article(html="<p>Old news. Tom <b>&amp; Jo\nleft</b>. More old news.</p>")
    assert body(article, ["Tom & Jo left."], images=False).replace(' class="new"', "") == (
        "<p>Old news. <mark>Tom</mark> <b><mark>&amp; Jo\nleft</mark></b><mark>.</mark> More old news.</p>"
    )


@given(st.lists(st.sampled_from(["<p>", "</p>", "<b>", "</b>", "a", "b.", " ", "&lt;", "&amp;", "é"])), st.data())
def test_marking_changes_no_text_and_marks_just_what_was_asked(pieces, data):
    html = sanitised("".join(pieces))
    words = text_of(html).split()
    start = data.draw(st.integers(0, len(words)))
    sentence = " ".join(words[start : start + 3])
    marked = str(body(Article(html=html), [sentence], images=False))
    assert marked.replace('<mark class="new">', "").replace("</mark>", "") == html
    inside = "".join(part.partition("</mark>")[0] for part in marked.split('<mark class="new">')[1:])
    assert "".join(unescape(inside).split()) == "".join(sentence.split())
