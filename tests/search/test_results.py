"""What a search returns, and its options, on every interface."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from novinka import Engine, InputError, NotFoundError, Pick
from novinka.formats.queries import read_queries
from novinka.search.models import MODELS

BRIDGE = "The harbour bridge in Averil was closed on Monday after engineers found cracks in two girders."
REPAIRS = "Repairs to the cracked girders will cost 48 million crowns and take until May, the port authority announced."
ROWS = [
    ("first", "Harbour bridge closed", BRIDGE, "wire"),
    ("copy", "Harbour bridge closed", BRIDGE, "courier"),
    ("later", "Harbour bridge closed until May", f"{BRIDGE} {REPAIRS}", "beacon"),
    (
        "cards",
        "Bridge club [bold]wins\x1b[2J",
        "Its bridge players beat every bridge team at the card table.",
        "weekly",
    ),
    ("seals", "Žofia’s seals 🦭", "Filler words go here. " * 30 + "Then <b>seals</b> swam into the harbour.", "weekly"),
]


def fill(engine):
    engine.add_articles(
        {"id": id, "title": title, "text": text, "source": source, "url": f"https://x.example/{id}", "language": "en"}
        | {"published": datetime(2025, 3, 3, hour, tzinfo=UTC)}
        for hour, (id, title, text, source) in enumerate(ROWS)
    )
    return engine


@pytest.fixture
def news(engine):
    return fill(engine)


def ids(hits):
    return [hit.id for hit in hits]


def marked(highlighted):
    return "".join(f"[{piece}]" if is_match else piece for piece, is_match in highlighted.pieces())


def test_a_hit_is_a_pick(news):
    news.add_articles({"id": f"n{n}", "title": f"filler{n}", "published": "1931-05-06T07:08:09Z"} for n in range(120))
    for query, id in (("seals", "seals"), ("filler119", "n119")):
        (hit,) = news.search(query)
        article = news.article(id)
        assert isinstance(hit, Pick)
        assert (hit.id, hit.title, hit.url, hit.source) == (id, article.title, article.url, article.source)
        assert (hit.published, hit.story, hit.snippet) == (article.published, news.story_of(id).id, None)


def test_snippets(news):
    (hit,) = news.search("zofia seal", snippets=True)
    assert marked(hit.headline) == "[Žofia’s seals] 🦭"
    assert marked(hit.snippet) == "Then <b>[seals]</b> swam into the harbour."
    (hit,) = news.search('"the port authority" -seals', snippets=True)
    assert marked(hit.snippet).endswith("until May, [the port authority] announced.")
    news.add_articles([{"id": "long", "text": "word " * 500 + "needle " + "word " * 500, "language": "en"}])
    assert marked(news.search("needle", snippets=True)[0].snippet) == f"… {'word ' * 12}[needle] {'word ' * 23}…"
    news.add_articles([{"id": "zh", "text": "中央银行今天宣布提高利率。", "language": "zh"}])
    assert marked(news.search("提高利率", snippets=True)[0].snippet) == "中央银行今天宣布[提高利率]。"


def test_auto_keeps_to_the_words_and_full_matches_lead(news):
    assert set(ids(news.search("girders"))) == {"later", "first", "copy"}
    news.add_articles({"id": f"n{n}", "title": f"Novak{n} met Peter", "language": "en"} for n in range(30))
    news.add_articles(
        [
            {"id": "other", "title": "Sagan, Sagan and Sagan", "language": "en"},
            {"id": "him", "text": "Filler words go here. " * 60 + "Peter Sagan came.", "language": "en"},
        ]
    )
    assert ids(news.search("peter sagan", model="bm25"))[0] == "other"
    assert ids(news.search("peter sagan"))[:2] == ["him", "other"]


@pytest.mark.parametrize("model", MODELS)
def test_pages_join_up_and_pass_the_gate(news, model):
    whole = news.search("harbour OR bridge", model=model)
    assert len(whole) == 5
    assert [hit for n in (0, 2, 4) for hit in news.search("harbour OR bridge", model=model, limit=2, offset=n)] == whole
    news.take_down("first")
    news.add_articles([{"id": "soon", "title": "Harbour bridge", "embargo": "2999-01-01"}])
    assert not {"first", "soon"} & set(ids(news.search("harbour bridge", model=model)))
    assert ids(news.within(sources=["beacon"]).search("harbour bridge", model=model)) == ["later"]


def test_a_boost_multiplies(news):
    before = {hit.id: hit.score for hit in news.search("bridge", model="bm25")}
    news.set_rule({"action": "boost", "source": "beacon", "factor": 10})
    best = news.search("bridge", model="bm25")[0]
    assert (best.id, best.score) == ("later", pytest.approx(10 * before["later"]))


def test_by_date_and_by_story(news):
    assert ids(news.search("bridge", sort="date")) == ["cards", "later", "copy", "first"]
    assert ids(news.search("harbour bridge", sort="date")) == ["later", "copy", "first", "seals", "cards"]
    assert ids(news.search("bridge", sort="date", one_per_story=True)) == ["cards", "later"]
    assert ids(news.search("bridge", sort="date", one_per_story=True, offset=1)) == ["later"]
    assert ids(news.search("source:weekly")) == ["seals", "cards"]


def test_only_what_is_new(news):
    news.record([{"reader": "ana", "type": "click", "article": "first"}])
    verdicts = {hit.id: hit.verdict for hit in news.search("bridge", reader="ana")}
    assert verdicts == {"first": "repeat", "copy": "repeat", "later": "update", "cards": "new"}
    cards, later = news.search("bridge", reader="ana", only_new=True, sort="date")
    assert (cards.id, later.id) == ("cards", "later")
    assert REPAIRS in later.new_sentences


@pytest.mark.parametrize("model", ["auto", "bm25", "vector", "lsi", "neural", "gvsm"])
def test_marked_articles_steer_the_query(news, model):
    assert ids(news.search("bridge", model=model, relevant=["cards"]))[0] == "cards"
    assert set(ids(news.search("bridge", model=model, relevant=["later"]))[:3]) == {"first", "copy", "later"}
    news.take_down("cards")
    with pytest.raises(NotFoundError):
        news.search("bridge", model=model, relevant=["cards"])


def test_pseudo_relevance_finds_other_words(news):
    assert ids(news.search("repairs", model="bm25")) == ids(news.search("repairs", feedback=1)) == ["later"]
    assert ids(news.search("repairs", model="bm25", feedback=1))[:3] == ["later", "first", "copy"]


@pytest.mark.parametrize(
    "content",
    [
        b'1\tcaf\xc3\xa9, tea\n2\t"x y" z\n',
        'Topics\r\n\r\nQuery ID;Text\r\n1;café, tea\r\n2;"""x y"" z"\r\n;\r\n'.encode("utf-8-sig"),
        '1\tcafé, tea\r\n2\t"""x y"" z"\r\n'.encode("utf-16"),
        'query,qid\n"café, tea",1\n"""x y"" z",2'.encode(),
        '{"_id": 1, "text": "café, tea"}\n{"_id": "2", "text": "\\"x y\\" z"}'.encode(),
        '[\n {"id": 1,\n "query": "café, tea"},\n {"id": 2, "query": "\\"x y\\" z"}\n]'.encode(),
        '<top>\n<num> Number: 1\n<title> café,\ntea\n<desc>no</top><top><num>2</num><title>"x y" z</title>'.encode(),
        '<topics><topic number="1"><query>café, tea</query></topic>\n<topic number="2"><query>"x y" z</query>'.encode(),
        '"1.0"\t"café, tea"\n"2.0"\t"""x y"" z"'.encode(),
        'Query\ncafé, tea\n"x y" z'.encode(),
        '1 café, tea\n2 "x y" z'.encode(),
        'café, tea\n\n"x y" z'.encode(),
    ],
)
def test_files_of_queries(tmp_path, content):
    (tmp_path / "queries").write_bytes(content)
    assert read_queries(tmp_path / "queries") == [("1", "café, tea"), ("2", '"x y" z')]


def test_ids_that_are_not_bare_numbers(tmp_path):
    (tmp_path / "queries").write_text("q1,tea\nq2,milk")
    assert read_queries(tmp_path / "queries") == [("q1", "tea"), ("q2", "milk")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no queries"), ("1\ta\n1\tb", "two"), ("1\ta\nb", "columns"), ("Report\t\n1\ta", "no text"),
        ("<top><num>1<title>a</top><top><num>2<desc>b</top>", "needs a number and a title"),
        pytest.param('{"id": ' + "[" * 100_000, "queries: ", id="nested"),
    ],
)  # fmt: skip
def test_bad_files_of_queries(tmp_path, content, cause):
    (tmp_path / "queries").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_queries(tmp_path / "queries")


def test_the_command(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        fill(engine)

    def novinka(*arguments):
        command = [sys.executable, "-m", "novinka", "--db", "news.db", "search", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        return done.stderr if done.returncode else done.stdout

    shown = novinka("bridge", "-harbour", "--explain", "--model", "bm25")
    for expected in ("(bridge AND NOT harbour)", "1. Bridge club [bold]wins [2J", "Its bridge players", ": bridge 0."):
        assert expected in shown
    assert [hit["id"] for hit in json.loads(novinka("source:weekly", "--limit=1", "--page=2", "--json"))] == ["cards"]
    assert "never closed, at character 8" in novinka("bridge (x")

    (tmp_path / "queries.tsv").write_text("q1\tseals (\nq2\taveril -monday\n")
    novinka("--queries", "queries.tsv", "--run", "out", "--model", "boolean")
    lines = [line.split() for line in (tmp_path / "out").read_text().splitlines()]
    assert lines[0] == ["q1", "Q0", "seals", "1", "1", "novinka-boolean"]
    assert [line[2:4] for line in lines[1:]] == [["first", "1"], ["copy", "2"], ["later", "3"]]
    assert float(lines[1][4]) > float(lines[2][4]) > float(lines[3][4])


@pytest.mark.parametrize("model", MODELS)
def test_a_word_that_only_hidden_articles_have_is_as_unknown_as_any(news, model):
    secret = {"title": "Zorblax buys the harbour bridge", "text": f"Zorblax said so. {BRIDGE}", "language": "en"}
    news.add_articles([{"id": "soon", "embargo": "2999-01-01", **secret}, {"id": "gone", **secret}])
    news.take_down("gone")
    marks = [None] if model in ("boolean", "fuzzy", "pnorm", "inference") else [None, ["later"]]
    for query in ("{}", "{} bridge", "{} OR seals", "{} source:wire", "bridge AND NOT {}", "title:{}"):
        for relevant in marks:
            hidden, unknown = (
                [(hit.id, hit.score) for hit in news.search(query.format(word), model=model, relevant=relevant)]
                for word in ("zorblax", "quuxify")
            )
            assert hidden == unknown, (query, relevant)


def test_fuzzy_relates_no_words_through_a_hidden_article(engine):
    texts = {"firm": "Acme", "deal": "Takeover", "secret": "Acme takeover"}
    engine.add_articles({"id": id, "text": text, "language": "en"} for id, text in texts.items())
    assert set(ids(engine.search("acme", model="fuzzy"))) == {"firm", "deal", "secret"}
    engine.take_down("secret")
    assert ids(engine.search("acme", model="fuzzy")) == ["firm"]
