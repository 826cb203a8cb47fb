"""Every text here is fictional."""

import random
import tomllib
from collections import Counter
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import numpy as np
import pytest

from novinka.corpus import Corpus, Revision
from novinka.model import Article
from novinka.model.fields import microseconds
from novinka.stories import Stories

START = datetime(2024, 3, 4, 9, tzinfo=UTC)
SEEN = microseconds(START + timedelta(days=1000))

DAM = (
    "Tarnwick dam bursts, flooding Elder Valley",
    "The Tarnwick dam burst overnight and flooded farms in Elder Valley.",
)
DAM_REWRITE = (
    "Elder Valley farms flooded as Tarnwick dam fails",
    "Farmers fled Elder Valley when the Tarnwick dam burst.",
)
CHESS = (
    "Schoolgirl wins national chess title",
    "Mira Holt, a schoolgirl, beat the reigning chess champion in the final.",
)
ONE_COUNTRY = [
    ("North Velmark beat rivals in hockey final", "North Velmark won by two goals on Sunday."),
    ("North Velmark raises income tax", "North Velmark will raise income tax from April, the treasury said."),
    ("North Velmark tourism arrivals jump", "Tourist arrivals to North Velmark rose by a fifth in March."),
    ("North Velmark singer tops music chart", "A singer from North Velmark has topped the album chart."),
    ("North Velmark police arrest smugglers", "Police in North Velmark arrested four men with gold bars."),
]


def item(title="", text="", *, days=0.0, **fields):
    return {"title": title, "text": text, "published": START + timedelta(days=days), "language": "en"} | fields


def revisions_of(items):
    articles = [Article.checked({"id": f"doc-{i}"} | fields) for i, fields in enumerate(items)]
    return [Revision(article, article.language, i, SEEN, i) for i, article in enumerate(articles)]


class Writer:
    def __init__(self, items=(), batch=1000):
        self.corpus, self.stories, self.log = Corpus(), Stories(), []
        revisions = revisions_of(items)
        for start in range(0, len(revisions), batch):
            self.add(revisions[start : start + batch])

    def add(self, revisions):
        first = len(self.corpus)
        self.corpus.add(revisions)
        self.log.append((revisions, *self.stories.decide(self.corpus, first)))

    def follow(self, revisions, numbers, merges):
        first = len(self.corpus)
        self.corpus.add(revisions)
        self.stories.apply(self.corpus, first, numbers)
        for merge in merges:
            self.stories.merge(*merge)


def story_numbers(items, **options):
    return Writer(items, **options).stories.of_doc.array.tolist()


def assert_same_state(ours, theirs):
    for (name, column), (_, other) in zip(ours.stories.columns(), theirs.stories.columns(), strict=True):
        np.testing.assert_array_equal(column.array, other.array, err_msg=name)


def random_feed(seed, count=300):
    """Overlapping subjects, so that stories merge; with revisions, empty items and dates out of order."""
    rng = random.Random(seed)

    def words(subject, length):
        return " ".join(f"w{subject * 8 + rng.randrange(14)}x" for _ in range(length))

    return [
        item(
            words(subject, rng.choice([0, 4, 7])),
            words(subject, rng.choice([0, 0, 30])),
            days=rng.uniform(0, 5),
            id=f"article-{rng.randrange(4 * count)}",
            source=rng.choice("abc"),
        )
        for subject in rng.choices(range(25), k=count)
    ]


def test_three_articles_are_enough():
    assert story_numbers([item(*DAM), item(*CHESS), item(*DAM_REWRITE)]) == [0, 1, 0]


def test_headlines_alone_are_enough():
    assert story_numbers([item(DAM[0]), item(CHESS[0]), item(DAM_REWRITE[0])]) == [0, 1, 0]


def test_a_headline_joins_a_full_text():
    assert story_numbers([item(*DAM), item(*CHESS), item(DAM_REWRITE[0])]) == [0, 1, 0]


@pytest.mark.parametrize(
    ("language", "titles"),
    [
        ("de", ["Staudamm bei Tarnwick gebrochen, Tal überflutet", "Schülerin gewinnt die Schachmeisterschaft",
                "Tal überflutet: Der Staudamm bei Tarnwick ist gebrochen"]),
        ("sk", ["Priehrada pri Tarnwicku sa pretrhla a zaplavila údolie", "Školáčka vyhrala šachový turnaj",
                "Údolie zaplavila voda z priehrady pri Tarnwicku"]),
        ("zh", ["北部水库大坝决堤，洪水淹没山谷农田", "女学生赢得象棋冠军", "水库大坝昨夜决堤，山谷农田被洪水淹没"]),
    ],
)  # fmt: skip
def test_other_languages(language, titles):
    assert story_numbers([item(title, language=language) for title in titles]) == [0, 1, 0]


@pytest.mark.parametrize("fields", [1, 2])
def test_a_country_in_common_is_no_story(fields):
    assert story_numbers([item(*parts[:fields]) for parts in ONE_COUNTRY]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("batch", [1, 100])
@pytest.mark.parametrize("with_text", [False, True])
def test_a_footer_joins_no_stories_even_on_its_second_use(batch, with_text):
    footer = "Subscribe to the Gazette newsletter for alerts. Follow our channels and download the mobile app."
    parts = [[part.replace("North Velmark", "It") for part in both] for both in ONE_COUNTRY]
    items = [item(title, f"{text * with_text}\n\n{footer}", source="gazette") for title, text in parts]
    assert story_numbers(items, batch=batch) == [0, 1, 2, 3, 4]


def test_an_outlets_retitled_copy_is_not_taken_for_a_footer():
    items = [item(*DAM), item(*CHESS), item("Farms flooded overnight", DAM[1]), item("", DAM[1])]
    assert story_numbers([fields | {"source": "gazette"} for fields in items]) == [0, 1, 0, 0]


def test_articles_without_words_are_each_their_own_story():
    assert story_numbers([item(), item(), item("the of and"), item("the of and"), item("?!")]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("days", "expected"), [(2, [0, 0]), (-2, [0, 0]), (30, [0, 1]), (-30, [0, 1])])
def test_time_separates(days, expected):
    assert story_numbers([item(*DAM), item(*DAM_REWRITE, days=days)]) == expected


@pytest.mark.parametrize("day", [-30_000, *range(12)])
def test_a_late_article_finds_the_story_of_its_own_day(day):
    later = [item(*DAM, days=day + 40 + i / 100) for i in range(30)]
    assert story_numbers([item(*DAM, days=day), *later, item(*DAM_REWRITE, days=day + 1)]) == [0, *[1] * 30, 0]


def test_each_days_exchange_rates_are_a_story():
    text = "The crown closed at {} to the dollar and {} to the euro, while ten-year bonds yielded {} percent."
    items = [
        item(f"Crown closes at {300 + day}", text.format(300 + day, 350 + day, 9 + day), days=day, source="gazette")
        for day in range(20)
    ]
    assert story_numbers(items) == list(range(20))


def test_a_daily_item_without_figures_does_not_chain_for_ever():
    items = [item("Showers expected", "Showers will fall on western hills.", days=day) for day in range(120)]
    assert max(Counter(story_numbers(items)).values()) <= 14


def test_a_flood_of_undated_items_makes_no_giant():
    assert 1000 < max(Counter(story_numbers([item(*DAM, published=None)] * 4000)).values()) < 2000


def test_a_revision_keeps_its_story():
    items = [item(*CHESS), item(*DAM, id="a"), item("Vineyards expect a record harvest", days=90, id="a")]
    assert story_numbers(items) == [0, 1, 1]


def test_a_stub_joins_its_story_when_its_text_arrives():
    writer = Writer([item(*DAM), item(id="stub"), item(*DAM_REWRITE, id="stub")], batch=1)
    assert writer.log[-1][1:] == ([1], [(0, 1)])
    assert writer.stories.of_doc.array.tolist() == [1, 1, 1]


def test_an_article_that_links_two_stories_merges_them():
    dam, rescue = "Tarnwick dam bursts overnight", "Helicopters rescue Elder Valley farmers"
    writer = Writer([item(CHESS[0]), item(dam), item(rescue), item(f"{dam}: {rescue}")], batch=1)
    stories = writer.stories
    assert [numbers for _, numbers, _ in writer.log[:3]] == [[0], [1], [2]]
    [(absorbed, survivor)] = writer.log[3][2]
    assert {absorbed, survivor} == {1, 2}
    assert stories.of_doc.array.tolist() == [0, survivor, survivor, survivor]
    assert stories.resolve(absorbed) == survivor
    assert stories.members(absorbed).tolist() == [1, 2, 3]


def test_old_numbers_resolve_through_many_merges():
    stories = Writer([item()] * 4).stories
    for merge in [(0, 2), (1, 3), (0, 1), (3, 2)]:
        stories.merge(*merge)
    assert [stories.resolve(number) for number in range(4)] == [3] * 4
    assert stories.members(0).tolist() == [0, 1, 2, 3]


def test_the_headline_is_the_title_that_says_most():
    writer = Writer(
        [item("", DAM[1]), item("A night to forget", DAM[1]), item(*DAM), item("Dam fails", DAM[1]), item()]
    )
    headlines = [writer.stories.headline(writer.corpus, docs) for docs in ([3, 2, 1, 0], [0, 1], [4, 0], [4])]
    assert headlines == [2, 1, 0, 4]


def test_nothing_to_add():
    writer = Writer()
    assert writer.stories.decide(writer.corpus, 0) == ([], [])


@pytest.mark.parametrize("seed", range(4))
def test_batching_changes_nothing(seed):
    whole = Writer(random_feed(seed))
    assert whole.log[0][2], "the feed should cause merges"
    for batch in (1, 37):
        assert_same_state(whole, Writer(random_feed(seed), batch))


@pytest.mark.parametrize("seed", range(4))
def test_a_follower_reaches_the_writers_state_and_can_take_over(seed):
    feed = random_feed(seed)
    writer, follower = Writer(feed[:200], batch=50), Writer()
    for revisions, numbers, merges in writer.log:
        follower.follow(revisions[:7], numbers[:7], [])
        follower.follow(revisions[7:], numbers[7:], merges)
    assert_same_state(writer, follower)
    follower.add(revisions_of(feed)[200:])
    assert_same_state(follower, Writer(feed))


def test_the_columns_are_the_whole_state():
    feed = random_feed(0)
    writer, restored = Writer(feed[:200]), Stories()
    for (_, saved), (_, column) in zip(writer.stories.columns(), restored.columns(), strict=True):
        column.adopt(saved.array.copy())
    writer.stories = restored
    writer.add(revisions_of(feed)[200:])
    assert_same_state(writer, Writer(feed))


@pytest.mark.parametrize("seed", range(4))
def test_stories_partition_the_docs(seed):
    writer = Writer(random_feed(seed))
    stories, [(_, numbers, _)] = writer.stories, writer.log
    of_doc, previous = stories.of_doc.array, writer.corpus.catalog.previous.array
    assert list(dict.fromkeys(numbers)) == list(range(len(stories)))
    assert [stories.resolve(number) for number in numbers] == of_doc.tolist()
    assert (of_doc[previous] == of_doc)[previous >= 0].all()
    for story in set(of_doc.tolist()):
        assert stories.members(story).tolist() == np.flatnonzero(of_doc == story).tolist()


def test_the_demo_sample_is_grouped_as_labelled():
    sample = tomllib.loads((files("novinka") / "demo/sample.toml").read_text(encoding="utf-8"))
    rows, texts, items = sorted(sample["article"], key=lambda row: -row["hours_ago"]), {}, []
    for row in rows:
        texts[row["id"]] = row.get("text") or texts[row["copy_of"]]
        text = f"{texts[row['id']]}\n\n{sample['footers'].get(row['source'], '')}"
        items.append(item(row["title"], text, days=-row["hours_ago"] / 24, id=row["id"], source=row["source"]))
    found, labels = story_numbers(items), [row["story"] for row in rows]
    pairs = set(zip(found, labels, strict=True))
    assert len(pairs) == len(set(found)), "two happenings share a story"
    assert len(pairs) <= len(set(labels)) + 2
