"""The query language, as people type it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novinka import Engine, InputError
from novinka.model.search import QueryError
from novinka.search.models import MODELS

ARTICLES = [
    ("bank", "Central bank raises rates", "Mortgage costs will rise.", "Daily Mail", "money", "2025-03-01T00:00Z"),
    ("river", "River bursts its bank", "The central square is flooded.", "Daily", "weather", "2025-03-02T09:00Z"),
    ("band", "The Who reunite", "Interest rates high among fans.", "news.example.org", "arts", "2025-04-01T09:00Z"),
    ("health", "WHO warns of flu", "COVID-19 is no longer the worry.", "Daily", "health", "2024-12-31T23:00Z"),
    ("play", "Hamlet opens", "To be, or not to be, he asks at the café.", "Le Café", "arts", "2025-01-05T09:00Z"),
]
FOREIGN = [
    ("sk", "Vláda schválila zvýšenie dôchodkov"),
    ("fr", "La sécurité des élections européennes"),
    ("de", "Die Häuser werden teurer, sagt der Rat"),
    ("zh", "中央银行今天宣布提高利率"),
    ("ja", "東京で大きな地震がありました"),
    ("en", "Rates rise as two die"),
]


@pytest.fixture(scope="module")
def news():
    with Engine.open(":memory:") as engine:
        names = ("id", "title", "text", "source", "category", "published")
        engine.add_articles(dict(zip(names, row, strict=True), language="en") for row in ARTICLES)
        yield engine


def found(engine, query, **options):
    return " ".join(sorted(hit.id for hit in engine.search(query, limit=100, **options)))


@pytest.mark.parametrize("model", ["auto", "bm25", "vector", "bir"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("RATE flood", "band bank river"),
        ('"central bank"', "bank"),
        ("“central banks”", "bank"),
        ('"rates mortgage"', ""),  # a phrase does not run from the title into the text
        ("rates AND NOT mortgage", "band"),
        ("interest rates -fans", "bank"),
        ("rates and flood", "band bank river"),
        ("flu OR bank AND river", "health river"),
        ("(flu OR bank) AND river", "river"),
        ("flu OR bank source:daily", "health river"),
        ("central (flood OR flu)", "river"),
        ('what is "central bank"', "bank"),
        ("rates +fans", "band"),
        ("NOT bank", "band health play"),
        ("flu OR NOT central", "band health play"),
        ("NOT NOT flu", "health"),
        ("bank -(river OR flu)", "bank"),
        ("title:rates", "bank"),
        ("Title:(central OR flu)", "bank health"),
        ('title:"its bank"', "river"),
        ("central -title:central", "river"),
        ('source:"daily mail"', "bank"),
        ("source:example.org", "band"),
        ("source:cafe", "play"),
        ("category:(arts health) -hamlet", "band health"),
        ("after:2025-03-01 before:2025-04", "bank river"),
        ("before:2025", "health"),
        ("bank after:2025-03-02T08:00Z", "river"),
        ("The Who", "band"),
        ("to be or not to be", "play"),
        ("who", "band health"),
        ("flu AND covid-19", "health"),
        ("CAFE", "play"),
        ("Breaking: flu at 10:30 - https://x.example/a", "health"),
    ],
)
def test_queries(news, model, query, expected):
    assert found(news, query, model=model) == expected


def test_a_hidden_label_does_not_sway_a_filter(news):
    assert found(news.within(categories=["money"]), "source:daily") == "bank"


def test_plain_words(news):
    assert found(news, "rates AND NOT mortgage", syntax=False) == "band bank"
    assert found(news, "rates AND (", syntax="lenient") == "band bank"
    assert found(news, "rates -mortgage", syntax="lenient") == "band"
    assert found(news, f'"{"flu " * 65}"', syntax="lenient") == found(news, "-".join(["flu"] * 65) + " -x") == "health"
    assert found(news, "central rates", model="boolean") == "bank"


@pytest.mark.parametrize(
    ("query", "place", "cause"),
    [
        ("rates AND (a OR b", 10, "never closed"),
        ("rates) x", 5, "never opened"),
        ('rates "central', 6, "quotation mark"),
        ("rates AND", 6, "missing after AND"),
        ("OR rates", 0, "missing before OR"),
        ("a AND OR b", 6, "missing before OR"),
        ("a ()", 3, "missing before"),
        ("rates title:", 6, "missing after title:"),
        ("x after:01/02/2025", 8, "not a date"),
        ("x before:2025-13-01", 9, "not a date"),
        ("(" * 33 + "a" + ")" * 33, 32, "limit of 32"),
        (f'x "{"a " * 65}"', 2, "65 words is over the limit of 64"),
        ("NOT " * 300 + "a", 1024, "limit of 256"),
    ],
)
def test_a_malformed_query_is_pointed_at(news, query, place, cause):
    with pytest.raises(QueryError, match=cause) as raised:
        news.search(query)
    assert raised.value.place == place
    assert f"▶{query[place : place + 5]}" in str(raised.value)


@pytest.mark.parametrize(
    "options",
    [{"query": "a" * 10_001}, {"query": f'"{"a " * 65}"'}, {"query": ["a"]}, {"model": "best"}, {"limit": -1},
     {"offset": 1.5}, {"sort": "size"}, {"only_new": True}, {"p": 0.5}, {"dimensions": 0}, {"relevant": "bank"},
     {"syntax": "no"}, {"model": "pnorm", "feedback": 3}],
)  # fmt: skip
def test_bad_arguments(news, options):
    with pytest.raises(InputError):
        news.search(**{"query": "bank"} | options)


def test_the_deepest_query_allowed(news):
    assert found(news, "NOT (x y OR z AND " * 32 + "flu" + ")" * 32, model="boolean")
    assert found(news, "NOT " * 256 + "flu") == "health"


PIECES = [
    "bank",
    "the",
    "who",
    "AND",
    "OR",
    "NOT",
    "(",
    ")",
    '"',
    "-",
    "title:",
    "after:",
    "2025",
    "&",
    "中央",
    " ",
    " ",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=9), st.sampled_from([*MODELS]), st.booleans())
def test_the_search_box_takes_anything(news, pieces, model, spaced):
    query = (" " * spaced).join(pieces)
    hits = news.search(query, model=model, syntax="lenient", snippets=True, explain=True)
    assert all(hit.score == hit.score and hit.headline.text == hit.title for hit in hits)
    news.normal_form(query, model=model, syntax="lenient")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("vlady", "sk"), ("VLÁDOU", "sk"), ("dochodkov", "sk"), ("securite", "fr"), ("élection", "fr"),
        ("haus", "de"), ("HAUSER", "de"), ("利率", "zh"), ('"提高利率"', "zh"), ("银行", "zh"), ("東京の地震", "ja"),
        ("rates", "de en"), ("rising", "en"), ("die AND rise", "en"), ("2", "en"),
    ],
)  # fmt: skip
def test_languages_case_and_accents(engine, query, expected):
    engine.add_articles({"id": code, "title": text, "language": code} for code, text in FOREIGN)
    engine.add_articles([{"id": "sk", "title": FOREIGN[0][1], "text": "Podľa vlády.", "language": "sk"}])
    engine.add_articles([{"id": "rodent", "title": "A rat was seen", "language": "en"}])  # German for "rates" is "rat"
    assert found(engine, query) == expected


WORDS = ["tea", "milk", "sugar", "lemon", "the"]
words = st.lists(st.sampled_from(WORDS), max_size=5)
phrases = st.lists(st.sampled_from([*WORDS, "unknown"]), min_size=1, max_size=2)
leaves = st.tuples(st.sampled_from(["text", "title"]), phrases) | st.tuples(st.just("source"), st.sampled_from("xy"))
trees = st.recursive(
    leaves, lambda tree: st.tuples(st.just("NOT"), tree) | st.tuples(st.sampled_from(["AND", "OR"]), tree, tree)
)
steps = st.tuples(st.sampled_from("abcdef"), st.none() | st.tuples(words, words, st.sampled_from("xy")))


def typed(tree):
    kind, *parts = tree
    if kind in ("text", "title"):
        return f'{"title:" * (kind == "title")}"{" ".join(parts[0])}"'
    if kind == "source":
        return f"source:{parts[0]}"
    return f"NOT {typed(parts[0])}" if kind == "NOT" else f"({typed(parts[0])} {kind} {typed(parts[1])})"


def evaluated(tree, articles):
    kind, *parts = tree
    if kind in ("text", "title"):
        wanted, fields = " ".join(["", *parts[0], ""]), slice(1 if kind == "title" else 2)
        return {id for id, a in articles.items() if any(wanted in " ".join(["", *f, ""]) for f in a[fields])}
    if kind == "source":
        return {id for id, article in articles.items() if article[2] == parts[0]}
    sets = [evaluated(part, articles) for part in parts]
    return set(articles) - sets[0] if kind == "NOT" else sets[0] & sets[1] if kind == "AND" else sets[0] | sets[1]


@settings(max_examples=40)
@given(st.lists(steps, min_size=4, max_size=12), st.lists(trees, min_size=1, max_size=3))
def test_boolean_results_are_sets_through_additions_revisions_and_takedowns(history, queries):
    articles, withdrawn = {}, set()
    with Engine.open(":memory:") as engine:
        for id, article in history:
            if article:
                title, text, source = articles[id] = article
                row = {"id": id, "title": " ".join(title), "text": " ".join(text), "source": source, "language": "en"}
                engine.add_articles([row])
            else:
                engine.take_down(id)
                withdrawn.add(id)
            for tree in queries:
                for model in ("boolean", "auto"):
                    expected = " ".join(sorted(evaluated(tree, articles) - withdrawn))
                    assert found(engine, typed(tree), model=model) == expected, typed(tree)


@pytest.mark.parametrize("model", ["auto", "bm25", "boolean", "vector", "pnorm"])
def test_part_of_a_compound(engine, model):
    texts = {
        "governor": "都知事が話した",
        "tower": "東京タワーが光った",
        "asia": "インドネシアの選挙",
        "cup": "ワールドカップ",
    }
    engine.add_articles({"id": id, "text": text, "language": "ja"} for id, text in texts.items())
    engine.add_articles([{"id": "republic", "text": "中华人民共和国成立", "language": "zh"}])
    for query, expected in (
        ("知事", "governor"), ("東京", "tower"), ("タワー", "tower"), ("ワールド", "cup"), ("共和", "republic"),
        ('"知事が話した"', "governor"), ("インド", ""), ("京", ""), ("国成", ""),
    ):  # fmt: skip
        assert found(engine, query, model=model) == expected, query
    assert engine.search("知事", model=model, snippets=True)[0].snippet.marks == [(0, 3)]


def test_an_empty_label_names_only_articles_that_have_none(engine):
    engine.add_articles([{"id": "dotted", "title": "Tea", "source": "The Times (UK)"}])
    assert found(engine, 'source:""') == ""
    engine.add_articles([{"id": "none", "title": "Tea"}])
    assert found(engine, 'source:""') == "none"


@pytest.mark.parametrize("model", ["auto", "bm25", "vector", "pnorm"])
def test_a_stop_word_of_another_language_counts_if_the_query_is_not_in_it(engine, model):
    english = {"both": "Sudan war drags on", "sudan": "Sudan votes", "war": "War ends"}
    german = {"wetter": "Das Wetter war gut", "haus": "Das Haus war alt", "bahn": "Die Bahn war spät"}
    for language, titles in (("en", english), ("de", german)):
        engine.add_articles({"id": id, "title": title, "language": language} for id, title in titles.items())
    assert found(engine, "war", model=model) == "both war"
    assert found(engine, "sudan war", model=model) == "both sudan war"
    assert engine.search("sudan war", model=model)[0].id == "both"
    assert found(engine, "sudan war", model="boolean") == "both"
    assert found(engine, "wie war das wetter", model=model) == found(engine, '"wetter war"', model=model) == "wetter"


def test_a_stop_word_stays_one_though_it_is_the_stem_of_a_content_word(engine):
    titles = {"stem": "Willing buyers", "word": "Prices will rise"}
    engine.add_articles({"id": id, "title": title, "language": "en"} for id, title in titles.items())
    engine.add_articles([{"id": "fr", "title": "La sécurité des élections", "language": "fr"}])
    assert found(engine, "will prices") == "word"
    assert "word" in found(engine, "will")
