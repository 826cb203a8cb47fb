import base64
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novinka import Engine
from novinka.demo import FIRST_READ
from novinka.errors import FieldError
from novinka.model import Article
from novinka.model.feed import Item, Listing, Poll, Subscription
from novinka.model.page import MAX_ROWS, STANDARD_LAYOUT
from novinka.ranking.page.cursor import MAX_LENGTH, MAX_STORIES, Cursor


def cards_of(rows):
    return [pick for row in rows for pick in row.picks]


def test_an_empty_store_has_an_empty_page(engine):
    page = engine.front_page("ana")
    assert (page.rows, page.cursor, page.left) == ([], None, 0)


@pytest.mark.parametrize(("rows", "cards"), [(1, 3), (3, 10), (100, 50)])
@pytest.mark.parametrize("maintained", [False, True])
def test_every_story_has_exactly_one_card_however_the_reader_scrolls(sample, rows, cards, maintained):
    if maintained:
        sample.engine.maintain(at=sample.now)

    def scroll(page):
        for row in page.rows:
            sample.see(row, len(row.id) % 2 == 0)

    served = sample.whole(rows=rows, cards=cards, between=scroll)
    stories = {story.id: story for story in sample.engine.stories(limit=1000, days=None, at=sample.now)}
    assert sorted(card.story for card in cards_of(served)) == sorted(stories)
    assert len({row.id for row in served}) == len(served)
    assert all(0 < len(row.picks) <= cards and row.title for row in served)
    for card in cards_of(served):
        story = stories[card.story]
        assert (card.verdict, card.articles, card.outlets[0]) == ("new", len(story.articles), card.source)
        assert sorted(card.outlets) == sorted(story.sources)
        assert card.published == story.updated
        assert card.reason
    assert served[0].kind == "top"
    assert all(len(card.outlets) > 1 for card in served[0].picks)


def test_articles_that_arrive_while_paging_push_nothing_off_and_bring_nothing_back(paper):
    first, old = paper.page(rows=1), {article["id"] for article in paper.articles()}
    served = first.rows[0].picks[0]
    original = paper.engine.article(served.id)
    paper.engine.add_articles([{"id": "copy", "title": original.title, "text": original.text, "published": paper.now}])
    paper.now += timedelta(days=5)
    paper.engine.add_articles(row | {"published": paper.now} for row in paper.articles(60, "late "))
    ids = [card.id for card in cards_of(first.rows)] + paper.ids(cursor=first.cursor)
    assert len(ids) == len(set(ids))
    assert old <= set(ids)
    assert "copy" not in ids


def test_a_story_folds_once_read_and_returns_when_it_moves(sample):
    sample.record({"article": FIRST_READ})
    story = sample.engine.story_of(FIRST_READ, at=sample.now)
    updates = sample.page().rows[0]
    assert (updates.kind, [(card.story, card.verdict) for card in updates.picks]) == ("updates", [(story.id, "update")])
    assert updates.picks[0].new_sentences

    sample.record({"article": updates.picks[0].id})
    latest = sample.engine.article(updates.picks[0].id)
    copy = {"id": "copy", "title": latest.title, "text": latest.text, "source": "Elsewhere", "published": sample.now}
    sample.engine.add_articles([copy])
    assert story.id not in {card.story for card in cards_of(sample.whole())}

    assert "six weeks" in latest.text
    latest.text = latest.text.replace("six weeks", "nine weeks")
    sample.engine.add_articles([latest])
    (card,) = sample.page().rows[0].picks
    assert (card.id, card.reason) == (latest.id, "Revised since you read it")
    assert "nine weeks" in card.new_sentences[0]


def test_a_reader_who_has_read_every_card_is_caught_up(paper):
    paper.record(*({"type": "read", "article": id} for id in paper.ids()))
    page = paper.page()
    assert (page.rows, page.cursor, page.left) == ([], None, 0)


def test_muting_hides_articles_and_dismissing_hides_the_story(sample):
    lead = sample.page().rows[0].picks[0]
    sample.record({"type": "dismiss", "article": lead.id}, {"type": "mute", "source": "Daily Beacon"})
    cards = cards_of(sample.whole())
    assert "Daily Beacon" not in {card.source for card in cards}
    others = [s for s in sample.engine.stories(limit=1000, days=None, at=sample.now) if s.sources != ["Daily Beacon"]]
    assert {card.story for card in cards} == {story.id for story in others} - {lead.story}


def test_the_gate_holds_for_cards_outlets_and_named_articles_with_any_cursor(sample):
    first = sample.page(rows=1)
    hidden = sample.engine.story_of(FIRST_READ, at=sample.now).articles[-1]
    sample.engine.set_rule({"action": "takedown", "source": "Daily Beacon"})
    sample.engine.take_down(hidden)
    sample.engine.add_articles([{"id": "later", "title": "Secret bridge", "embargo": sample.now + timedelta(hours=1)}])
    layout = [{"id": "chosen", "articles": [hidden, "later"]}, {"id": "found", "query": "bridge"}, *STANDARD_LAYOUT]
    for cursor in (None, first.cursor, Cursor(-(2**39), (), (2**31,)).encode()):
        cards = cards_of(sample.whole(cursor=cursor, layout=layout))
        assert len(cards) > 20
        assert not {hidden, "later"} & {card.id for card in cards}
        assert "Daily Beacon" not in {outlet for card in cards for outlet in card.outlets}
    narrowed = sample.engine.within(sources=["The Mercantile"]).front_page("ana", at=sample.now, rows=50)
    assert {outlet for card in cards_of(narrowed.rows) for outlet in card.outlets} == {"The Mercantile"}


def test_a_pin_leads_the_page(paper):
    paper.engine.set_rule({"action": "pin", "article": "Banks-11"})
    lead = paper.page().rows[0].picks[0]
    assert (lead.id, lead.reason) == ("Banks-11", "Pinned by the editors")


def test_a_publisher_defines_rows(paper):
    layout = [
        {"title": "Our {choice}", "articles": ["Banks-7", "nothing", "Cricket-2", "Banks-1"], "fixed": True},
        {"kind": "latest", "sources": "sport.example", "fixed": True},
        {"id": "search", "title": "Lenders", "query": "lender OR mortgage", "fixed": True},
        {"id": "fresh", "categories": ["Markets"], "max_age": 0.4},
        {"id": "empty", "categories": ["Weather"]},
    ]
    chosen, latest, found, fresh = paper.whole(layout=layout, cards=4)
    assert (chosen.title, [card.id for card in chosen.picks]) == ("Our {choice}", ["Banks-7", "Cricket-2", "Banks-1"])
    assert [card.id[-2:] for card in latest.picks] == ["-0", "-0", "-1", "-1"]
    assert all(card.title.split()[0] in ("lender", "mortgage") for card in found.picks)
    assert found.picks[0].reason.startswith("Matches the search “Lenders”")
    assert {card.id for card in fresh.picks} == {"Markets-0", "Markets-1"} - {card.id for card in found.picks}


def test_sections_are_the_owners_folders_or_else_categories(paper):
    engine, layout = paper.engine, [{"kind": "section"}]
    (feed,) = engine.subscribe([Subscription("https://blog.example/feed", folder="Blogs")], owner="ana")
    item = Item("1", Article(title="A walk in the hills", url="https://blog.example/1", published=paper.now))
    engine.deliver(Poll(feed, "https://blog.example/feed"), Listing("A blog", "", [item]))
    (row,) = paper.whole(layout=layout, owner="ana")
    assert (row.title, [card.title for card in row.picks]) == ("Blogs", ["A walk in the hills"])
    assert {row.title for row in paper.whole(layout=layout)} == {"Cricket", "Football", "Markets", "Banks"}


def test_a_card_names_every_feed_that_lists_its_article(paper):
    engine, link = paper.engine, "https://blog.example/1"
    for name in ("blog", "planet"):
        (feed,) = engine.subscribe([Subscription(f"https://{name}.example/feed", folder=name)])
        item = Item("1", Article(title="A walk in the hills", url=link, source=name, published=paper.now))
        engine.deliver(Poll(feed, f"https://{name}.example/feed"), Listing(name, "", [item]))
    assert [card.outlets for card in cards_of(paper.whole()) if card.url == link] == [["blog", "planet"]]


def test_a_quiet_source_has_a_row_and_an_old_archive_a_page(paper):
    rare = {"id": "rare", "title": "Notes from a lighthouse", "source": "keeper.example"}
    paper.engine.add_articles([rare | {"published": paper.now - timedelta(days=5)}])
    paper.now += timedelta(days=900)
    rows = paper.whole()
    assert [card.id for row in rows if row.kind == "quiet" for card in row.picks] == ["rare"]
    assert len(cards_of(rows)) == 49


def test_an_archives_big_story_does_not_lead_todays_page(paper):
    old = {"title": "Volcano erupts on northern island", "text": "Lava and ash buried the northern island's airport."}
    old["published"] = paper.now - timedelta(days=400)
    paper.engine.add_articles(old | {"id": f"old-{outlet}", "source": outlet} for outlet in ("wire", "post", "sun"))
    top = paper.page().rows[0]
    assert (top.kind, [pick.id for pick in top.picks if pick.id.startswith("old")]) == ("top", [])
    assert sum(id.startswith("old") for id in paper.ids()) == 1


def test_topics_and_storylines_become_rows_after_maintain(engine, open_paper):
    paper, subjects = open_paper(engine), ("volcano lava ash crater eruption", "ballot voters senate polls campaign")
    rows = paper.articles(30)
    for i, row in enumerate(rows):
        row["published"] -= timedelta(days=i // 2 % 4)
        row["text"] += f" The {subjects[i % 2]}." * 3
    engine.add_articles(rows)
    assert paper.whole(layout=[{"kind": "topic"}, {"kind": "storyline"}]) == []
    engine.maintain(at=paper.now)
    for kind in ("topic", "storyline"):
        found = paper.whole(layout=[{"kind": kind}])
        assert found
        named = [(row, words) for row in found for words in subjects if set(row.title.split(", ")) & set(words.split())]
        assert {words for _, words in named} == set(subjects)
        for row, words in named:
            assert sum(words in engine.article(card.id).text for card in row.picks) > 0.7 * len(row.picks)


def test_a_page_at_its_limit_says_how_much_is_left(paper):
    paper.engine.add_articles(paper.articles(30, "more "))
    page = paper.page(rows=MAX_ROWS, cards=1)
    assert (len(page.rows), page.cursor, page.left) == (MAX_ROWS, None, 168 - MAX_ROWS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 0}, "rows: 0 is not a whole number from 1"),
        ({"cards": 51}, "cards: 51 is not a whole number"),
        ({"cursor": "abc"}, "cursor: is not one that a page gave"),
        ({"cursor": "é" * 20}, "cursor"),
        ({"cursor": 7}, "cursor"),
        ({"cursor": "A" * (MAX_LENGTH + 4)}, "cursor"),
        ({"cursor": Cursor(0, tuple(range(MAX_ROWS + 1))).encode()}, "cursor"),
        ({"cursor": Cursor(2**62).encode()}, "cursor"),
        ({"layout": {"kind": "top"}}, "layout: expected a list"),
        ({"layout": [{"kind": "tops"}]}, "row 1: kind: 'tops' is not one of"),
        ({"layout": [{"id": "a", "source": "b"}]}, "'source' is not one of"),
        ({"layout": [{"query": "rates"}]}, "needs an id or a title"),
        ({"layout": [{"kind": "top"}, {"id": "top"}]}, "row 2: the id 'top' is taken"),
        ({"layout": ({"id": i} for i in range(10**9))}, "over the limit of 100 rows"),
    ],
)
def test_bad_arguments_are_named(engine, options, message):
    with pytest.raises(FieldError, match=message):
        engine.front_page("ana", **options)


@settings(max_examples=50)
@given(st.sets(st.integers(0, 5_000_000), max_size=40), st.integers(0, 10**6))
def test_a_cursor_comes_back_whole_or_not_at_all(stories, flipped):
    cursor = Cursor(1_700_000_000, (1, 2**32 - 1), tuple(sorted(stories)))
    assert Cursor.decode(cursor.encode()) == cursor
    data = bytearray(base64.urlsafe_b64decode(cursor.encode() + "=="))
    data[flipped % len(data)] ^= 1
    with pytest.raises(FieldError):
        Cursor.decode(base64.urlsafe_b64encode(data).decode())


def test_the_longest_cursor_is_accepted():
    cursor = Cursor(2**39, (2**32 - 1,) * MAX_ROWS, tuple(range(0, 60_000 * MAX_STORIES, 60_000)))
    assert Cursor.decode(cursor.encode()) == cursor


def test_articles_with_no_words_or_dates_fill_a_page():
    with Engine.open(":memory:") as engine:
        engine.add_articles({"id": i, "category": i % 3} for i in range(30))
        engine.maintain()
        assert len(cards_of(engine.front_page(rows=100).rows)) == 30


def test_the_updates_row_leaves_news_of_its_own_to_other_rows(sample):
    first, *later = sample.engine.story_of(FIRST_READ, at=sample.now).articles
    sample.record({"article": first}, {"type": "not_same_story", "article": later[-1]})
    (card,) = sample.page().rows[0].picks
    assert (card.verdict, card.id in later[:-1], card.articles) == ("update", True, len(later))

    sample.record({"article": later[-2]}, {"type": "not_same_story", "article": later[-1]}, reader="ben")
    rows = sample.whole("ben")
    assert "updates" not in {row.kind for row in rows}
    (apart,) = [card for card in cards_of(rows) if card.id == later[-1]]
    assert (apart.verdict, apart.articles, apart.outlets) == ("new", 1, [apart.source])


@pytest.mark.parametrize(("others", "is_told"), [(1, False), (30, True)])
def test_a_reason_tells_what_others_read_only_in_a_crowd(paper, others, is_told):
    for n in range(others):
        paper.record({"article": "Cricket-0"}, {"article": "Banks-9"}, reader=f"other {n}")
    paper.record({"article": "Cricket-0"})
    (reason,) = [card.reason for card in cards_of(paper.whole()) if card.id == "Banks-9"]
    assert ("people who read" in reason or "Popular" in reason) == is_told


def test_a_search_row_that_was_served_still_steers_the_page(paper):
    layout = [{"id": desk, "categories": [desk]} for desk in ("Banks", "Football")]
    for query, expected in (("striker umpire stadium", "Football"), ("dividend lender bourse", "Banks")):
        options = {"layout": [{"id": "found", "query": query, "fixed": True}, *layout], "rows": 1, "cards": 3}
        cursor = paper.page(query, **options).cursor
        paper.record({"type": "row", "row": "found", "scrolled": True}, reader=query)
        assert paper.page(query, cursor=cursor, **options).rows[0].id == expected
