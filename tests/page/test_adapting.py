from datetime import timedelta

import pytest

from novinka import Engine
from novinka.navigation import navigation

LAYOUT = [
    {"id": "Cricket", "categories": ["Cricket"], "fixed": True},
    {"id": "Markets", "categories": ["Markets"], "fixed": True},
    {"id": "Banks", "categories": ["Banks"]},
    {"id": "Football", "categories": ["Football"]},
]
OPTIONS = {"layout": LAYOUT, "rows": 2, "cards": 5}


def rest(paper, first, reader="ana"):
    return [row.id for row in paper.page(reader, cursor=first.cursor, **OPTIONS).rows]


@pytest.mark.parametrize("with_cards", [True, False])
@pytest.mark.parametrize(
    ("scrolled", "expected"), [("Cricket", ["Football", "Banks"]), ("Markets", ["Banks", "Football"])]
)
def test_scrolling_a_row_brings_up_its_like_before_any_training(paper, scrolled, expected, with_cards):
    first = paper.page(**OPTIONS)
    for row in first.rows:
        if with_cards:
            paper.see(row, row.id == scrolled)
        else:
            paper.record({"type": "row", "row": row.id, "scrolled": row.id == scrolled})
    assert rest(paper, first) == expected


@pytest.mark.parametrize(("clicked", "expected"), [(0, "Football"), (1, "Banks")])
@pytest.mark.parametrize("names_row", [True, False])
def test_a_click_alone_is_evidence(paper, clicked, expected, names_row):
    first = paper.page(**OPTIONS)
    row = first.rows[clicked]
    paper.record({"type": "click", "article": row.picks[0].id, "row": row.id if names_row else ""})
    assert rest(paper, first)[0] == expected


@pytest.mark.parametrize(("scrolled", "source"), [("Cricket", "sport.example"), ("Markets", "money.example")])
def test_the_cards_of_a_mixed_row_follow_the_visit(paper, scrolled, source):
    options = OPTIONS | {"layout": [*LAYOUT[:2], {"id": "mixed", "categories": ["Banks", "Football"]}]}
    first = paper.page(**options)
    for row in first.rows:
        paper.see(row, row.id == scrolled)
    (mixed,) = paper.page(cursor=first.cursor, **options).rows
    assert mixed.picks[0].source == source
    assert [pick.source for pick in mixed.picks].count(source) >= 3


def test_a_row_that_is_still_on_screen_or_another_readers_is_no_evidence(paper):
    first = paper.page(**OPTIONS)
    before = rest(paper, first)
    likely = next(row for row in first.rows if row.picks[0].source == paper.engine.article(f"{before[0]}-0").source)
    paper.record({"type": "impression", "row": likely.id, "shown": [pick.id for pick in likely.picks]})
    paper.see(likely, False, reader="ben")
    assert rest(paper, first) == before
    paper.see(likely, False)
    assert rest(paper, first) == before[::-1]


def test_a_visit_outweighs_a_habit_until_it_is_over(paper):
    def visit(liked):
        paper.now += timedelta(minutes=31)
        first = paper.page(**OPTIONS)
        for row in first.rows:
            paper.see(row, row.id == liked)
        return first

    for _ in range(3):
        visit("Cricket")
    first = visit("Markets")
    assert rest(paper, first)[0] == "Banks"
    paper.now += timedelta(minutes=29)
    assert rest(paper, first)[0] == "Banks"
    paper.now += timedelta(minutes=2)
    assert rest(paper, first)[0] == "Football"


def test_cards_that_were_passed_over_give_way_but_are_not_read(paper):
    top = paper.page(**OPTIONS).rows[0]
    for _ in range(3):
        paper.see(top, True)
        paper.now += timedelta(minutes=31)
    tired = {pick.id for pick in top.picks}
    assert not tired & {pick.id for pick in paper.page(**OPTIONS).rows[0].picks}
    assert tired <= set(paper.ids())
    assert {pick.verdict for row in paper.whole() for pick in row.picks} == {"new"}


def test_a_visit_survives_a_change_of_worker_and_a_restart(target, open_paper):
    with Engine.open(target) as one, Engine.open(target) as other:
        paper, elsewhere = open_paper(one), open_paper(other)
        one.add_articles(paper.articles())
        for liked in ("Markets", "Cricket"):
            paper.now += timedelta(hours=1)
            first = paper.page(**OPTIONS)
            for row in first.rows:
                paper.see(row, row.id == liked)
        expected, elsewhere.now = paper.page(cursor=first.cursor, **OPTIONS), paper.now
        assert expected.rows[0].id == "Football"
        assert elsewhere.page(cursor=first.cursor, **OPTIONS) == expected
    with Engine.open(target) as again:
        assert again.front_page("ana", cursor=first.cursor, at=paper.now, **OPTIONS) == expected


@pytest.mark.parametrize("liked", ["Banks", "Football"])
def test_maintain_learns_which_rows_a_crowd_wants_and_logs_it_once(tmp_path, open_paper, liked):
    with Engine.open(tmp_path / "news.db") as engine:
        paper = open_paper(engine)
        engine.add_articles(paper.articles())
        rows = paper.whole(**OPTIONS)
        engine.record(
            {"reader": f"reader {i}", "time": paper.now, "type": "row", "row": row.id, "scrolled": row.id == liked}
            | {"shown": [pick.id for pick in row.picks]}
            for i in range(navigation.FIRST_FIT // 20)
            for row in rows
        )
        engine.maintain(at=paper.now)
        facts = engine.size().facts
        engine.maintain(at=paper.now)
        assert engine.size().facts == facts
        expected = paper.whole("stranger", **OPTIONS)
        assert expected[2].id == liked
    with Engine.open(tmp_path / "news.db") as engine:
        assert open_paper(engine).whole("stranger", **OPTIONS) == expected


@pytest.mark.parametrize("wait", [True, False])
def test_an_erased_reader_is_a_stranger(paper, wait):
    for _ in range(2):
        paper.now += timedelta(hours=1)
        for row in paper.whole(**OPTIONS):
            paper.see(row, row.id == "Cricket")
    assert paper.whole(**OPTIONS) != paper.whole("stranger", **OPTIONS)
    paper.engine.erase("ana", wait=wait)
    assert paper.whole(**OPTIONS) == paper.whole("stranger", **OPTIONS)


def test_events_about_unknown_rows_and_articles_do_no_harm(paper):
    paper.record(
        {"type": "row", "row": "gone", "scrolled": True, "shown": ["no such article"]},
        {"type": "click", "row": "gone", "article": "nor this"},
        {"type": "row", "row": "top", "scrolled": True, "time": paper.now + timedelta(days=400)},
    )
    assert sorted(paper.ids()) == sorted(paper.ids("stranger"))
