import json
import math
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from novinka import Engine, InputError
from novinka.evaluation.replay import replay
from novinka.evaluation.replay.timeline import Timeline
from novinka.evaluation.replay.trials import trials
from novinka.formats import BadRow
from novinka.formats.mind import read_behaviors

TITLES = {
    "bridge": "Harbour bridge closed after engineers find cracks",
    "otters": "Otters return to the river after forty years",
    "budget": "Council passes a budget with a higher parking fee",
    "future": "Choir wins a prize abroad",
}


def at(minute):
    return datetime(2025, 3, 1, tzinfo=UTC) + timedelta(minutes=minute)


def click(minute, reader, article):
    return {"reader": reader, "article": article, "time": at(minute)}


ARTICLES = [
    {"id": id, "title": title, "published": at(minute)}
    for (id, title), minute in zip(TITLES.items(), (-30, -20, -10, 500), strict=True)
]
# By minute 60 the order by clicks is bridge, otters, budget; and by date the reverse.
CROWD = [click(n, f"c{n}", article) for n, article in enumerate(["bridge"] * 9 + ["otters"] * 4)]
LOG = [click(61, "2", "bridge"), click(62, "2", "budget"), click(63, "3", "otters"), *CROWD]


def values(found, group, measure):
    return {name: result.scores[measure].value for name, result in found.groups[group].methods.items()}


def test_the_next_click_by_new_and_known_readers():
    found = replay(ARTICLES, LOG, [], since=at(60))
    assert [(name, g.trials, g.readers) for name, g in found.groups.items()] == [
        ("all", 3, 2),
        ("known", 1, 1),
        ("new", 2, 2),
    ]
    assert values(found, "new", "RR@10") == {"latest": (1 / 3 + 1 / 2) / 2, "popular": 0.75, "more-like-this": 0}
    assert values(found, "known", "RR@10") == {"latest": 1, "popular": 0.5, "more-like-this": 0}
    assert math.isnan(found.groups["new"].methods["popular"].scores["RR@10"].low)  # too few readers for an interval
    assert replay(ARTICLES, LOG, [], since=at(60), every=2).groups["all"].trials == 2


def test_intervals_count_readers_and_not_their_clicks():
    def interval(repeats):
        clicks = [click(60, f"r{n}", "bridge" if n % 2 else "otters") for n in range(100)] * repeats
        found = replay(ARTICLES, CROWD + clicks, [], since=at(60), limit=1).groups["all"]
        return found.methods["popular"].scores["HR@1"]

    assert (interval(1).low, interval(1).high) == pytest.approx((0.4, 0.6), abs=0.02)
    assert interval(4) == interval(1)


def test_no_method_sees_the_click_that_it_is_tested_on():
    at_once = [click(60, f"r{n}", "budget") for n in range(50)]
    found = replay(ARTICLES, CROWD + at_once, since=at(60), limit=2)
    assert values(found, "all", "HR@2")["popular"] == 0
    assert found.groups["all"].best_baseline == "latest"
    assert found.groups["all"].methods["popular"].lead.value == -1
    assert found.groups["all"].methods["popular"].coverage == 2 / 3
    unseen = replay(ARTICLES, [*CROWD, *at_once, click(61, "z", "bridge")], since=at(60), by_date=False)
    assert max(values(unseen, "all", "HR@10").values()) == 1 / 51


def test_read_next_starts_from_the_last_click():
    cracks = "Engineers found cracks in the harbour bridge girders. The harbour bridge girders have deep cracks. "
    articles = [{"id": f"b{n}", "text": cracks + "More follows. " * n, "published": at(-5)} for n in range(2)]
    found = replay([*ARTICLES, *articles], [click(0, "ana", "b0"), click(9, "ana", "b1")], ["next:auto"], since=at(5))
    assert values(found, "known", "HR@10")["more-like-this"] == 1


def test_an_article_clicked_before_its_date_is_not_the_latest_for_ever():
    log = [click(-25, "early", "future"), click(60, "ana", "budget")]
    assert values(replay(ARTICLES, log, [], since=at(60)), "all", "RR@10")["latest"] == 1


def test_a_log_of_ids_alone_is_enough():
    assert values(replay([], LOG, since=at(60)), "all", "HR@10")["popular"] == 2 / 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["best"]}, "is not one of auto"),
        ({"since": "2030-01-01"}, "it ends at 2025-03-01 01:03"),
        ({"task": "lists"}, "no impressions"),
        ({"every": 0}, "every: 0 is not a whole number from 1"),
        ({"events": []}, "no clicks"),
        ({"articles": [{"id": "other"}]}, "the articles lack the ids"),
    ],
)
def test_what_cannot_be_replayed_says_why(options, cause):
    with pytest.raises(InputError, match=cause):
        replay(**{"articles": ARTICLES, "events": LOG} | options)


def novinka(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", "novinka", *arguments], capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_store_is_replayed_and_left_as_it_was(target, tmp_path):
    with Engine.open(target) as engine:
        engine.add_articles(ARTICLES)
        engine.record(LOG)
        before = engine.size()
    printed = novinka(tmp_path, "--db", target, "replay", "--since", "2025-03-01T01:00", "--html", "page.html")
    assert "3 clicks by 2 readers" in printed
    assert "0.750" in printed
    assert "<td>0.750</td>" in (tmp_path / "page.html").read_text(encoding="utf-8")
    with Engine.open(target) as engine:
        assert engine.size() == before


BEHAVIORS = """3\tU3\t11/11/2019 1:05:00 PM\t\tN1-0 N2-1 N3-0
1\tU1\t11/11/2019 9:05:58 AM\tN4 N3\tN1-0 N2-1
2\tU2\t11/11/2019 12:30:00 PM\tN4\tN2-1 N1-1 N3-0
4\tU1\t11/11/2019 1:06:00 PM\tN4 N3\tN1-1 N2-0
"""


def test_mind(tmp_path):
    news = (
        f'N{n}\tnews\tlocal\t"{title}\t\thttps://example.org/{n}\t[]\t[]\n'
        for n, title in enumerate(TITLES.values(), 1)
    )
    (tmp_path / "news.tsv").write_text("".join(news))
    (tmp_path / "behaviors.tsv").write_text(BEHAVIORS + "5\tU5\tnoon\t\tN1-1\n")
    *_, bad, n3, n4, _ = rows = list(read_behaviors(tmp_path / "behaviors.tsv"))
    assert isinstance(bad, BadRow)
    assert "line 5: 'noon' is not a time" in str(bad)
    assert (rows[0].time, rows[0].shown) == (datetime(2019, 11, 11, 13, 5, tzinfo=UTC), ("N1", "N2", "N3"))
    assert (n4.article, n3.article) == ("N4", "N3")
    assert n4.time < n3.time < datetime(2019, 11, 4, tzinfo=UTC)

    found = json.loads(novinka(tmp_path, "replay", "--mind", ".", "--since", "2019-11-11T13:00", "--json"))
    popular = {name: group["methods"]["popular"]["scores"]["AUC"]["value"] for name, group in found["groups"].items()}
    assert (found["task"], popular) == ("lists", {"all": 0.5, "known": 0, "new": 1})


def test_a_read_that_is_reported_again_with_its_dwell_is_one_test():
    clicks = [("a", 0, None), ("a", 1, 60), ("b", 2, None), ("b", 3, None), ("a", 40, 5)]
    timeline = Timeline(
        {"reader": "ana", "article": id, "time": f"2025-03-31T09:{minute:02}:00Z", "dwell": dwell}
        for id, minute, dwell in clicks
    )
    assert [trial.time.minute for trial in trials(timeline, "clicks", 0)] == [0, 2, 3, 40]
