import json
from datetime import UTC, datetime

import pytest

from novinka.errors import InputError
from novinka.model import Article, Event

NOON = datetime(2025, 3, 4, 12, tzinfo=UTC)


def test_usual_article_names(articles):
    assert articles("GUID,Head Line,content,summary,LINK,pubDate\na1,T,Long,Short,u,2025-03-04 12:00\n") == [
        Article(id="a1", title="T", text="Long", url="u", published=NOON, metadata={"summary": "Short"})
    ]


def test_a_click_log_with_no_type(events):
    assert events("User ID,itemId,timestamp\n7,a1,1741089600\n") == [
        Event(reader="7", type="click", article="a1", time=NOON)
    ]


def test_our_own_name_wins_even_when_empty(articles):
    assert articles("Title,headline,title,id\nx,y,,a1\n") == [
        Article(id="a1", metadata={"Title": "x", "headline": "y"})
    ]


def test_a_source_given_as_an_object(articles):
    assert articles('{"title": "x", "source": {"id": null, "name": "Courier"}}')[0].source == "Courier"


def test_mapping(articles):
    mapping = {"title": "Nadpis", "id": "kod", "published": ""}
    assert articles("id,kod,nadpis,date\n1,a1,T,soon\n", mapping=mapping) == [
        Article(id="a1", title="T", metadata={"date": "soon", "original_id": "1"})
    ]


def test_a_mapped_key_may_be_missing_from_the_first_rows(articles):
    records = articles('{"id": "a1"}\n{"id": "a2", "nadpis": "T"}', mapping={"title": "nadpis"})
    assert [article.title for article in records] == ["", "T"]


@pytest.mark.parametrize("content", ["who,item\nana,a1\n", '{"who": "ana", "item": "a1"}'])
@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, "--map reader=COLUMN; the columns are 'who', 'item'"),
        ({"reader": "whom"}, "no column 'whom'"),
        ({"person": "who"}, "--map: 'person' is not one of"),
    ],
)
def test_missing_columns_are_named(events, content, mapping, message):
    with pytest.raises(InputError, match=message):
        events(content, mapping=mapping)


def test_date_and_time_in_two_columns(articles, events):
    assert articles("id,Date,Time\na1,2025-03-04,12:00\n") == [Article(id="a1", published=NOON)]
    assert events("user,item,date,time\nana,a1,4 March 2025,12:00:00\n")[0].time == NOON


@pytest.mark.parametrize(("given", "kind"), [("CLICK", "click"), (" Not a repeat", "not_a_repeat"), ("", "click")])
def test_types_as_typed(events, given, kind):
    assert events(f"user,item,Event\nana,a1,{given}\n")[0].type == kind


@pytest.mark.parametrize("cell", ["1 2", "1,2", "1; 2", "1|2|", "[1, 2]", '["1","2"]', "['1', '2']", "[1 2]", "{1,2}"])
def test_shown_in_one_cell(events, cell):
    (event,) = events(f"user\tshown\nana\t{cell}\n")
    assert (event.type, event.shown) == ("impression", ("1", "2"))


def test_shown_urls_keep_their_commas(events):
    urls = ("https://example.org/a,1.html", "https://example.org/b")
    assert events(json.dumps({"reader": "ana", "shown": ", ".join(urls)}))[0].shown == urls


def test_flags_and_seconds(events):
    seen, click, blank, bad = events(
        "user;type;item;row;scrolled;dwell\nana;row;;top;TRUE;\nana;;a1;;;12,5\nana;;a1;;;NULL\nana;;a1;;;1,234\n"
    )
    assert (seen.scrolled, click.dwell, blank.dwell) == (True, 12.5, None)
    assert str(bad) == "input, line 5: dwell: '1,234' is not a number of seconds, 0 or more"


def test_timeless_events_keep_their_ids_when_the_file_is_mended_or_grows(events):
    first = events("user,item\nana,a1\n,a2\nana,a1\n")
    second = events("user,item\nana,a1\nbo,a2\nana,a1\nana,a3\n")
    assert (first[0], first[2]) == (second[0], second[2])
    assert len({event.id for event in second}) == 4


def test_timeless_events_keep_their_ids_when_rows_are_inserted_or_the_first_is_mended(events):
    before = events("user,item,type\nana,a1,clik\nbo,a2,click\ncy,a2,click\n")[1:]
    after = events("user,item,type\nana,a1,click\nana,a3,click\nbo,a2,click\nbo,a2,click\ncy,a2,click\n")
    assert [after[2], after[4]] == before
    assert len({event.id for event in after}) == 5


def test_two_timeless_logs_share_no_event(events):
    monday, tuesday = events("user,item\nana,a1\nbo,a2\n"), events("user,item\ncy,a1\nbo,a2\n")
    assert len({event.id for event in monday + tuesday}) == 4
