import re
from datetime import UTC, datetime, timedelta

import pytest

from novinka.demo import sample_articles
from novinka.errors import FieldError
from novinka.model import Event
from novinka.ranking.appeal import appeal
from novinka.ranking.recommend import RECOMMEND_METHODS

NOW = datetime(2025, 3, 20, 12, tzinfo=UTC)


def ids(picks):
    return [pick.id for pick in picks]


def crowd(engine, clicks, time=NOW, **more):
    engine.record(
        {"reader": f"{id}-{n}{more}", "article": id, "time": time, **more} for id, k in clicks.items() for n in range(k)
    )


@pytest.fixture
def site(engine):
    """Thirty articles with no text, a0 the newest."""
    engine.add_articles(
        {"id": f"a{n}", "source": f"s{n % 2}", "published": NOW - timedelta(minutes=10 * n)} for n in range(30)
    )
    return engine


@pytest.mark.parametrize("method", RECOMMEND_METHODS)
def test_an_empty_store_and_an_old_archive(engine, method):
    assert engine.recommend("ana", method=method) == engine.rank("ana", ["a"], method=method) == []
    engine.add_articles(sample_articles(NOW))
    assert len(engine.recommend("ana", method=method)) == 10
    assert engine.recommend("ana", method=method, limit=0) == []


@pytest.mark.parametrize("method", RECOMMEND_METHODS)
def test_the_gate_and_the_readers_refusals(site, method):
    crowd(site, {f"a{n}": 9 for n in range(8)})
    acts = {"article": "a0"}, {"type": "dismiss", "article": "a2"}, {"type": "mute", "source": "s1"}
    site.record({"reader": "ana", "time": NOW, **act} for act in acts)
    site.take_down("a4")
    site.set_rule({"action": "pin", "article": "a28"})
    picks = site.recommend("ana", limit=100, method=method, at=NOW)
    assert sorted(ids(picks)) == sorted(f"a{n}" for n in range(6, 30, 2))
    assert (picks[0].id, picks[0].reason) == ("a28", "Pinned by the editors")
    assert [pick.score for pick in picks] == sorted((pick.score for pick in picks), reverse=True)
    ranked = ids(site.rank("ana", ["a1", "a2", "a4", "a26", "a26", "nowhere", "a28"], method=method, at=NOW))
    assert (ranked[:2], sorted(ranked[2:])) == (["a28", "a26"], ["a1", "a2"])
    assert {pick.source for pick in site.within(sources=["s1"]).recommend("bob", method=method, at=NOW)} == {"s1"}


def test_a_boost_multiplies_the_score(site):
    before = site.rank(None, ["a0", "a29"], at=NOW)
    site.set_rule({"action": "boost", "article": "a29", "factor": 10})
    after = site.rank(None, ["a0", "a29"], at=NOW)
    assert (ids(before), ids(after)) == (["a0", "a29"], ["a29", "a0"])
    assert after[0].score / after[1].score == pytest.approx(10 * before[1].score / before[0].score)
    assert site.recommend(None, at=NOW)[0].reason.startswith("Promoted by the editors")


def test_each_story_comes_once_and_no_repeat_at_all(engine):
    engine.add_articles(sample_articles(NOW))
    for _ in range(8):
        picks = engine.recommend("ana", at=NOW)
        assert len({pick.story for pick in picks}) == len(picks) == 10
        assert "repeat" not in {engine.novelty(pick.id, reader="ana", at=NOW).verdict for pick in picks}
        engine.record([{"reader": "ana", "article": picks[0].id, "time": NOW}])


def test_a_subject_rises_and_room_is_kept_for_a_big_story_and_a_quiet_source(engine):
    def article(id, source, hours, shared=""):
        words = " ".join(f"{id}word{chr(97 + n)}" for n in range(14))
        return {"id": id, "source": source, "title": f"{shared} {words}", "published": NOW - timedelta(hours=hours)}

    quake = "Earthquake strikes the northern coast and destroys the harbour of Velmar"
    engine.add_articles([
        *(article(f"chess{n}", f"s{n % 3}", 20, "chess grandmaster") for n in range(25)),
        *(article(f"other{n}", f"s{n % 3}", 1) for n in range(200)),
        *({**article(f"quake{n}", f"s{n}", 30), "title": quake} for n in range(3)),
        article("essay", "blog", 40),
    ])  # fmt: skip
    assert not any("chess" in id for id in ids(engine.recommend("ana", at=NOW)))
    engine.record({"reader": "ana", "article": f"chess{n}", "time": NOW} for n in range(8))
    picks = engine.recommend("ana", at=NOW)
    assert sum("chess" in pick.id for pick in picks) == 8
    assert picks[0].reason == "Close to what you have been reading"
    assert (picks[3].title, picks[3].reason) == (quake, "A big story, covered by 3 outlets")
    assert picks[6].id == "essay"


def test_a_crowd_leads_and_an_unopened_article_gets_one_place(site):
    crowd(site, {f"a{n}": 10 * n for n in range(10, 30)})
    picks = site.recommend("ana", at=NOW)
    assert picks[0].reason == "Popular right now"
    assert [int(pick.id[1:]) >= 10 for pick in picks] == [True] * 9 + [False]
    assert picks[9].reason == "New, and nobody has opened it yet"


def test_region(site):
    crowd(site, {"a5": 200, "a6": 20}, region="north")
    crowd(site, {"a5": 20, "a6": 200}, region="south")
    assert [site.recommend(None, region=region, at=NOW)[0].id for region in ("north", "south")] == ["a5", "a6"]


def test_a_region_that_nobody_has_named_still_replaces_the_readers_own(site):
    site.record([{"reader": "ana", "shown": ["a0"], "region": "north", "time": NOW}])
    crowd(site, {"a5": 100, "a6": 5}, region="north")
    crowd(site, {"a5": 5, "a6": 130}, region="south")
    assert [site.recommend("ana", region=r, at=NOW)[0].id for r in (None, "", "east")] == ["a5", "a5", "a6"]


def test_an_old_crowd_leads_until_the_news_moves_on(site):
    later = NOW + timedelta(days=30)
    crowd(site, {"a20": 3_000})
    site.add_articles([{"id": "lone", "published": later}, *({"id": f"undated{n}"} for n in range(40))])
    assert site.recommend(None, method="popular", at=later)[0].score == pytest.approx(1_500)
    assert site.recommend(None, at=later)[0].id == "a20"
    site.add_articles({"id": f"new{n}", "published": later - timedelta(minutes=n)} for n in range(40))
    picks = site.recommend(None, at=later)
    assert "a20" not in ids(picks)
    assert not any("opened it yet" in pick.reason for pick in picks)


def test_no_copy_takes_the_place_of_a_dismissed_article(engine):
    title = "Earthquake strikes the northern coast and destroys the harbour of Velmar"
    engine.add_articles({"id": source, "source": source, "title": title, "published": NOW} for source in "ab")
    engine.add_articles([{"id": "other", "title": "Orchard wins the national cider prize", "published": NOW}])
    engine.record([{"reader": "ana", "type": "dismiss", "article": "a", "time": NOW}])
    assert ids(engine.recommend("ana", at=NOW)) == ["other"]


def test_an_article_with_no_source_adds_no_outlet(engine):
    title = "Earthquake strikes the northern coast and destroys the harbour of Velmar"
    engine.add_articles({"id": f"q{s}", "source": s, "title": title, "published": NOW} for s in ("a", "b", ""))
    engine.add_articles([{"id": "other", "title": "Orchard wins the national cider prize", "published": NOW}])
    assert engine.recommend(None, at=NOW)[0].reason == "Covered by 2 outlets"


@pytest.mark.parametrize("method", RECOMMEND_METHODS)
def test_a_small_edit_does_not_bring_back_what_was_read(engine, method):
    article = {"id": "a", "title": "Orchard wins the national cider prize", "published": NOW}
    engine.add_articles([article, {"id": "b", "published": NOW}])
    engine.record([{"reader": "ana", "article": "a", "time": NOW}])
    engine.add_articles([article | {"category": "farming"}])
    assert ids(engine.recommend("ana", method=method, at=NOW)) == ["b"]


@pytest.mark.parametrize("method", RECOMMEND_METHODS)
def test_a_muted_article_is_ranked_last_though_it_was_read(site, method):
    site.record(
        {"reader": "ana", **act} for act in ({"type": "read", "article": "a1"}, {"type": "mute", "source": "s1"})
    )
    last = site.rank("ana", ["a1", "a28"], method=method, at=NOW)[1]
    assert (last.id, last.reason) == ("a1", "You dismissed or muted it")


@pytest.mark.parametrize("method", RECOMMEND_METHODS)
def test_articles_that_are_only_named_change_nothing(engine, method):
    """A feed may list an article before it arrives."""
    engine.add_articles({"id": n, "published": NOW - timedelta(minutes=n)} for n in range(200))
    crowd(engine, {"120": 900})
    before = engine.recommend(None, method=method, at=NOW)
    engine._replica.current().corpus.catalog.mention(["x", "y", "z"])
    assert engine.recommend(None, method=method, at=NOW) == before


@pytest.mark.parametrize("method", ["latest", "interest", "covisit"])
def test_an_article_dated_after_the_request_is_not_the_newest(site, method):
    site.add_articles([{"id": "ahead", "source": "s0", "published": NOW + timedelta(days=3)}])
    assert ids(site.rank(None, ["ahead", "a2", "a0"], method=method, at=NOW)) == ["a0", "a2", "ahead"]


def test_unix_seconds_may_be_text_and_milliseconds_are_not_taken_for_a_date():
    assert Event.checked({"reader": "ana", "article": "a", "time": f"{NOW.timestamp():.0f}"}).time == NOW
    with pytest.raises(FieldError, match=r"^time:"):
        Event.checked({"reader": "ana", "article": "a", "time": "1701011230123"})


def test_click_rate_beats_mere_exposure_and_showing_tires(site):
    for n in range(300):
        shown = ["a1", "a2", "a3"] if n % 6 == 0 else ["a1", "a3"]
        site.record([{"reader": n, "shown": shown, "time": NOW}])
        site.record([{"reader": n, "article": "a2" if n % 6 == 0 else "a3" if n % 2 else "a1", "time": NOW}])
    first = site.rank("ana", ["a1", "a2"], at=NOW)[0]
    assert (first.id, first.reason) == ("a2", "Often opened when it is shown")
    site.record([{"reader": "ana", "shown": ["a10"], "time": NOW}, {"reader": "bob", "shown": ["a12"], "time": NOW}])
    assert [site.rank(reader, ["a10", "a12"], at=NOW)[0].id for reader in ("ana", "bob")] == ["a12", "a10"]


def test_clicks_that_are_late_early_or_from_the_future(engine):
    crowd(engine, {"a": 120})
    crowd(engine, {"a": 8}, NOW - timedelta(hours=2), session="late")
    engine.add_articles({"id": id, "category": id, "published": NOW} for id in "ab")
    assert engine.recommend(None, method="popular", at=NOW)[0].score == pytest.approx(122)
    engine.record([{"reader": "ana", "article": "b", "time": NOW}])
    assert {i.subject: i.lift for i in engine.interests_of("ana", at=NOW).interests}["b"] == pytest.approx(
        (131 / 2 + 10) / 11
    )
    crowd(engine, {"b": 1}, datetime(2999, 1, 1, tzinfo=UTC))
    crowd(engine, {"a": 3}, None, session="now")
    assert [pick.score for pick in engine.recommend(None, method="popular")] == pytest.approx([3, 1], rel=0.05)


def test_an_erased_reader_is_a_stranger_and_leads_nobody(site):
    site.record({"reader": r, "article": a, "time": NOW} for r, a in (("ana", "a7"), ("ana", "a8"), ("bob", "a7")))
    assert site.recommend("bob", method="covisit", at=NOW)[0].id == "a8"
    site.erase("ana", wait=False)
    assert site.recommend("bob", method="covisit", at=NOW)[0].score == 0
    assert site.recommend("ana", at=NOW) == site.recommend("stranger", at=NOW)


def test_the_bonus_for_read_next_follows_what_was_opened_next(site):
    def bonus():
        state = site._replica.current()
        doc, *docs = state.corpus.catalog.docs_of(["a0", "a1", "a2"])
        return appeal(state.audience, state.corpus.catalog, -1, doc, docs, NOW.timestamp())

    assert bonus() == 0
    site.record(
        {"reader": f"{a}{n}", "article": id, "time": NOW}
        for n in range(50)
        for a in ("a0a1", "a3a2")
        for id in (a[:2], a[2:])
    )
    assert 0.9 >= bonus()[0] > 0.1 > -0.1 > bonus()[1]


@pytest.mark.parametrize(
    "wrong", [{"method": "best"}, {"method": []}, {"limit": -1}, {"half_life": 0}, {"region": []}, {"at": "today"}]
)
def test_bad_arguments_are_named(site, wrong):
    with pytest.raises(FieldError, match=f"^{next(iter(wrong))}:"):
        site.recommend("ana", **wrong)


@pytest.mark.parametrize("articles", ["a1", 7, [""], ["a1"] * 1001])
def test_rank_needs_a_list_of_ids(site, articles):
    with pytest.raises(FieldError, match=r"^articles:"):
        site.rank("ana", articles)


@pytest.mark.parametrize("method", RECOMMEND_METHODS)
@pytest.mark.parametrize(("others", "is_told"), [(3, False), (30, True)])
def test_a_reason_tells_what_others_read_only_in_a_crowd(site, method, others, is_told):
    site.record({"reader": f"looker {n}", "shown": ["a29"], "time": NOW} for n in range(30))
    site.record({"reader": n, "article": f"a{k}", "time": NOW} for n in range(others) for k in range(5, 25))
    site.record([{"reader": "ana", "article": "a5", "time": NOW}])
    picks = site.recommend("ana", method=method, at=NOW) + site.rank("ana", ["a4", "a6"], method=method, at=NOW)
    telling = re.compile("people|popular|widely|most read|opened|nothing on it", re.IGNORECASE)
    assert any(telling.search(pick.reason) for pick in picks) == (is_told and method not in ("interest", "latest"))
