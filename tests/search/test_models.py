"""The models against worked examples (the Shakespeare counts of Manning, Raghavan and Schütze) and their formulas."""

import math
import random
from collections import Counter
from importlib import import_module

import numpy as np
import pytest

from novinka import Engine, InputError
from novinka.search.models import MODELS

gvsm = import_module("novinka.search.models.gvsm")  # the package has a function of that name

PLAYS = ["antony", "julius", "tempest", "hamlet", "othello", "macbeth"]
COUNTS = {
    "antony": [157, 73, 0, 0, 0, 0],
    "brutus": [4, 157, 0, 1, 0, 0],
    "caesar": [232, 227, 0, 2, 1, 1],
    "calpurnia": [0, 10, 0, 0, 0, 0],
    "cleopatra": [57, 0, 0, 0, 0, 0],
    "mercy": [2, 0, 3, 5, 5, 1],
    "worser": [2, 0, 1, 1, 1, 0],
}


def add(engine, texts, first=0):
    engine.add_articles({"id": str(n), "text": text, "language": "en"} for n, text in enumerate(texts, first))


def made_up(count, vocabulary, seed=0):
    rng, words = random.Random(seed), [f"w{n}" for n in range(vocabulary)]
    weights = [1 / (n + 1) for n in range(vocabulary)]
    return [" ".join(rng.choices(words, weights, k=rng.randint(3, 30))) for _ in range(count)]


@pytest.fixture(scope="module")
def plays():
    with Engine.open(":memory:") as engine:
        for i, play in enumerate(PLAYS):
            text = " ".join(word for word, counts in COUNTS.items() for _ in range(counts[i]))
            engine.add_articles([{"id": play, "text": text, "language": "en"}])
        yield engine


def scores(engine, query, **options):
    found = {hit.id: hit.score for hit in engine.search(query, **options)}
    return [found.get(play, 0) for play in PLAYS]


BOOLEAN = "brutus AND caesar AND NOT calpurnia"
COSINES = [0.0656, 0.8124, 0, 0.6016, 0.0457, 0.1799]


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        (BOOLEAN, {"model": "boolean"}, [1, 0, 0, 1, 0, 0]),
        (BOOLEAN, {"model": "fuzzy"}, [0.2667, 0, 0.5, 0.5333, 0.6720, 0.5867]),
        (BOOLEAN, {"model": "vector"}, [0.0656, 0, 0, 0.6016, 0, 0]),  # filter, then rank
        ("brutus caesar", {"model": "vector"}, COSINES),
        ("brutus caesar yorick", {"model": "belief"}, COSINES),
        ("brutus AND caesar", {"model": "pnorm"}, [0.0530, 0.1805, 0, 0.0589, 0.0101, 0.0495]),
        ("brutus OR caesar", {"model": "pnorm"}, [0.0721, 0.2024, 0, 0.0618, 0.0144, 0.0720]),
        ("brutus caesar", {"model": "lsi", "dimensions": 2}, [0.9435, 0.9845, 0.2135, 0.5942, 0.2847, 0.5154]),
        ("brutus caesar", {"model": "neural"}, [0.1804, 0.8715, 0.1487, 0.7204, 0.2103, 0.3301]),
        ("brutus caesar", {"model": "gvsm"}, [0.4704, 0.9398, 0.1947, 0.6838, 0.2910, 0.5639]),
        # The Tempest has only the default belief of 0.4, so it is not offered.
        ("brutus caesar yorick", {"model": "inference"}, [0.4325, 0.5108, 0, 0.4354, 0.4061, 0.4305]),
        ("brutus calpurnia", {"model": "bir", "feedback": 0}, [0, 1.2993, 0, 0, 0, 0]),
        ("caesar", {"model": "bir", "feedback": 0}, [-1.2993, -1.2993, 0, -1.2993, -1.2993, -1.2993]),
        ("brutus calpurnia", {"model": "bir", "feedback": 2}, [2.4567, 4.6540, 0, 2.4567, 0, 0]),
        ("brutus calpurnia", {"model": "bir", "relevant": ["antony", "julius"]}, [2.4567, 4.6540, 0, 2.4567, 0, 0]),
    ],
)
def test_worked_examples(plays, query, options, expected):
    assert scores(plays, query, **options) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("p", "either", "both"), [(1, 0.5, 0.5), (2, 0.5831, 0.4169), (1000, 0.7994, 0.2006), (math.inf, 0.8, 0.2)]
)
def test_p_norm_of_two_weights(engine, p, either, both):
    add(engine, ["tea " * 4 + "coffee " + "water " * 5, "milk"])
    assert engine.search("tea OR coffee", model="pnorm", p=p)[0].score == pytest.approx(either, abs=1e-4)
    assert engine.search("tea AND coffee", model="pnorm", p=p)[0].score == pytest.approx(both, abs=1e-4)


def test_inference_operators(plays):
    brutus, caesar = (np.array(scores(plays, word, model="inference"))[1] for word in ("brutus", "caesar"))
    assert scores(plays, "brutus AND NOT caesar", model="inference")[1] == pytest.approx(brutus * (1 - caesar))
    assert scores(plays, "brutus OR caesar", model="inference")[1] == pytest.approx(1 - (1 - brutus) * (1 - caesar))


def test_fuzzy_sums_over_the_normal_form(plays):
    a, b, c = (np.array(scores(plays, word, model="fuzzy")) for word in ("brutus", "cleopatra", "calpurnia"))
    expected = 1 - (1 - a * b * c) * (1 - a * b * (1 - c)) * (1 - a * (1 - b) * (1 - c))
    assert scores(plays, "brutus AND (cleopatra OR NOT calpurnia)", model="fuzzy") == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match="limit is 12"):
        plays.search(" OR ".join(f"w{n}" for n in range(13)), model="fuzzy")


@pytest.mark.parametrize("model", ["pnorm", "inference"])
def test_not_is_soft_and_a_minus_is_strict(plays, model):
    assert scores(plays, "brutus AND NOT calpurnia", model=model)[1] > 0
    assert scores(plays, "brutus -calpurnia", model=model)[1] == 0


def test_normal_form(plays):
    assert plays.normal_form("x AND (y OR NOT z)") == ["x AND y AND z", "x AND y AND NOT z", "x AND NOT y AND NOT z"]
    assert plays.normal_form("x AND NOT x") == []
    assert plays.normal_form("x y") is None


@pytest.mark.parametrize("model", ["auto", "bm25", "vector", "bir", "lsi", "neural", "gvsm"])
def test_contributions_add_up_to_the_score(plays, model):
    hits = plays.search("brutus mercy", model=model, explain=True)
    assert hits
    assert [sum(hit.explanation.values()) for hit in hits] == pytest.approx([hit.score for hit in hits], abs=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_edge_cases(engine, model):
    assert engine.search("otters", model=model) == []
    engine.add_articles([{"id": "empty"}])
    assert engine.search("otters", model=model) == []
    add(engine, ["otters return"])
    (hit,) = engine.search("otters", model=model, snippets=True, explain=True)  # every idf is 0
    assert hit.score > 0 or model == "bir"
    add(engine, ["otters leave"], 1)
    assert {hit.id for hit in engine.search("otters", model=model)} == {"0", "1"}
    for nothing in ("", " ?! ", "badgers", '""', "badgers source:x", "the"):
        assert engine.search(nothing, model=model) == []


def test_bm25_across_segments_is_the_formula(engine):
    texts = [*made_up(9000, 400), "w1 " * 300 + "w2"]  # a count that does not fit in a byte
    add(engine, texts)
    docs = [Counter(text.split()) for text in texts]
    lengths = np.array([doc.total() for doc in docs])
    for query in made_up(25, 400, seed=1):
        expected = np.zeros(len(docs))
        for word in query.split():
            counts = np.array([doc[word] for doc in docs])
            idf = math.log(1 + (len(docs) - (counts > 0).sum() + 0.5) / ((counts > 0).sum() + 0.5))
            expected += idf * counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean()))
        hits = engine.search(query, model="bm25")
        assert [hit.score for hit in hits] == pytest.approx(np.sort(expected)[::-1][:10], rel=1e-5)
        assert [hit.score for hit in hits] == pytest.approx([expected[int(hit.id)] for hit in hits], rel=1e-5)
        assert hits == engine.search(query, model="bm25", limit=1000)[:10]  # which finishes every doc


@pytest.mark.parametrize(("effort", "exact"), [(0, 10), (gvsm.EFFORT, 700)])
def test_gvsm_with_shared_patterns_and_estimated_lengths(engine, monkeypatch, effort, exact):
    monkeypatch.setattr(gvsm, "EFFORT", effort)
    texts = made_up(700, 40)
    add(engine, texts)
    counts = np.array([[text.split().count(f"w{n}") for n in range(40)] for text in texts])
    idf = np.log10(len(texts) / (counts > 0).sum(axis=0))
    weights = counts / counts.max(axis=1, keepdims=True) * idf
    patterns = np.unique(counts > 0, axis=0, return_inverse=True)[1]
    terms = np.array([np.bincount(patterns, column) for column in weights.T])
    terms /= np.linalg.norm(terms, axis=1, keepdims=True)
    docs, query = weights @ terms, idf[[7, 30]] @ terms[[7, 30]]
    expected = docs @ query / np.linalg.norm(docs, axis=1) / np.linalg.norm(query)
    found = engine.search("w7 w30", model="gvsm", limit=exact)
    assert [hit.score for hit in found] == pytest.approx(np.sort(expected)[::-1][:exact], abs=1e-4)


def test_every_model_sees_a_new_word_and_answers_alike_after_a_restart(target):
    def answers(engine):
        return {model: engine.search("w3 w50", model=model) for model in MODELS}

    with Engine.open(target) as engine:
        add(engine, made_up(400, 300))
        unfitted = answers(engine)
        engine.maintain()
        assert answers(engine)["lsi"] != unfitted["lsi"]
        add(engine, ["quokka w3"], 400)
        for model in MODELS:
            assert engine.search("quokka", model=model)[0].id == "400", model
        before = answers(engine)
    with Engine.open(target) as engine:
        assert answers(engine) == before


@pytest.mark.parametrize(
    "texts", [["otters return"] * 400, ["otters", "otters return"] * 200, [""] * 1100 + ["otters"]]
)
def test_lsi_in_a_store_with_next_to_no_variety(engine, texts):
    add(engine, texts)
    for _ in range(2):
        hits = engine.search("otters", model="lsi", limit=1000)
        assert len(hits) == sum("otters" in text for text in texts)
        assert all(-1.01 <= hit.score <= 1.01 for hit in hits)
        engine.maintain()
