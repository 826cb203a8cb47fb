import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novinka.arrays import packed
from novinka.text import NEGATION, NUMBER, STOP, Lexicon, detect_language, language_code, terms_of


def analysed(text, language="en"):
    lexicon, (buffer, bounds) = Lexicon(), packed([text])
    found = lexicon.analyse(buffer, bounds.reshape(1, 2), [language], np.zeros(1, bool))
    spans = zip(found.sentence_starts, found.sentence_stops, strict=True)
    return [lexicon.words[word] for word in found.words], [buffer[a:b].tobytes().decode() for a, b in spans]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't pay Rs. 50,000, or 3.5%!", ["Don't", "pay", "Rs", "50,000", "or", "3.5", "%"]),
        ("-5 (−3) US$2 -€7 8 €", ["-", "5", "−", "3", "US", "$", "2", "-", "€", "7", "8", "€"]),
        ("Covid-19, 3-1, 3%-5% - 6 --7 -a -", ["Covid", "19", "3", "1", "3", "%", "5", "%", "6", "7", "a"]),
        ("气温-5度", ["气温", "-", "5", "度"]),
        ("a$5%" * 500, ["a", "$", "5", "%"] * 500),
        ("The U.S.A. at 9 p.m., a.b", ["The", "U.S.A", "at", "9", "p.m", "a.b"]),
        ("said.The 'quoted' well-known", ["said", "The", "quoted", "well", "known"]),
        ("हिन्दी समाचार cafe\u0301 ❤️ ok", ["हिन्दी", "समाचार", "cafe\u0301", "ok"]),
        ("iPhone手机很贵", ["iPhone", "手机", "很", "贵"]),
        ("東京で地震がありM7だ", ["東京", "で", "地震", "が", "あり", "M7", "だ"]),
        ("ประเทศไทยมีฝน", ["ประเทศไทย", "มี", "ฝน"]),
    ],
)
def test_words(text, words):
    assert analysed(text)[0] == words


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. J. K. Perera met the U.S. Navy chief.", "It cost Rs. 5 million.", "Was No. 10 told?", "Yes!"]),
        ("en", ["“We will win.”", "“Will we?” he asked (twice).", "(Nobody knew.)", "5 people left…"]),
        ("en", ["Talks go on in the U.S.", "The deal is near."]),
        ("de", ["Am 3. Oktober kamen ca. 500 Gäste.", "„Es war schön.“", "Das war 2020.", "Ende."]),
        ("de", ["Es waren 5 %.", "Berlin zahlt 3 €.", "-5 Grad sind kalt."]),
        ("sk", ["Prišiel 1. mája, tzv. Sviatok práce.", "Ďalší nie."]),
        ("hi", ["बारिश हुई।", "स्कूल बंद हैं।"]),
    ],
)
def test_sentences(language, sentences):
    assert analysed("  ".join(sentences), language)[1] == sentences


def test_sentences_without_spaces_and_across_lines():
    assert analysed("今天下雨。他说：「好。」明天呢？", "zh")[1] == ["今天下雨。", "他说：「好。」", "明天呢？"]
    assert analysed("A heading\r\nIt was wrapped\nhere, he said.Then more\n\nnew paragraph")[1] == [
        "A heading",
        "It was wrapped\nhere, he said.",
        "Then more",
        "new paragraph",
    ]


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("en", "Election elections ELECTION’S"),
        ("en", "1,200 1200"),
        ("en", "twelve 12"),
        ("en", "% ％ percent"),
        ("en", "U.S. US"),
        ("en", "café cafe\u0301 CAFE ｃａｆｅ"),
        ("de", "Regierung Regierungen Re\u00adgierung"),
        ("fr", "l'élection élections"),
        ("sk", "vláda vlády vládou"),
        ("cs", "vláda vlády vládou"),
        ("pl", "wyborach wyborów wyborami"),
        ("ru", "выборы выборов"),
    ],
)
def test_forms_of_a_word_share_a_term(language, forms):
    terms, _ = terms_of(forms, language)
    assert len(terms) == len(forms.split())
    assert len(set(terms)) == 1


def test_flags():
    _, flags = terms_of("the fire won't cost six million US us 7", "en")
    assert (flags & STOP > 0).tolist() == [True, False, True, False, False, False, False, True, False]
    assert np.flatnonzero(flags & NEGATION).tolist() == [2]
    assert np.flatnonzero(flags & NUMBER).tolist() == [4, 5, 8]


@pytest.mark.parametrize("language", ["en", "sk", "ja"])
def test_signs_and_units_are_stop_words_and_leave_the_figure_bare(language):
    terms, flags = terms_of("-5 −5 –5 €5 ＄5", language)
    assert terms == ["-", "5", "-", "5", "-", "5", "€", "5", "$", "5"]
    assert (flags & STOP > 0).tolist() == [True, False] * 5


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("5", "-5", "update"),
        ("-5", "5", "update"),
        ("$5", "€5", "update"),
        ("5%", "5‰", "update"),
        ("5", "5%", "update"),
        ("$5", "5", "update"),
        ("-5", "−5", "repeat"),
        ("5%", "5 %", "repeat"),
        ("5%", "5 percent", "repeat"),
        ("5%", "5 per cent", "repeat"),
        ("5 per cent", "5%", "repeat"),
    ],
)
def test_a_changed_sign_or_unit_is_a_changed_figure(engine, old, new, verdict):
    text = "The harbour board met on Monday. Its accounts put the change in dock fees at {} for the winter season."
    engine.add_articles({"id": id, "text": text.format(figure)} for id, figure in (("old", old), ("new", new)))
    assert engine.novelty("new", read=["old"]).verdict == verdict


@pytest.mark.parametrize("query", ["5", "$5", '"cost 5 million, 3 of"', '"cost $5 million, -3% of"'])
def test_search_finds_a_figure_with_or_without_its_symbols(engine, query):
    engine.add_articles([{"id": "a", "title": "$ Dock", "text": "% $\n\nIt cost $5 million, -3% of the budget."}])
    (hit,) = engine.search(query, snippets=True)
    text, ((start, stop),) = hit.snippet.text, hit.snippet.marks
    assert text[start:stop] == ("cost $5 million, -3% of" if "cost" in query else "5")


@given(st.text("aZé1 /\n!", max_size=60))
def test_plain_words_are_those_of_a_regular_expression(text):
    assert analysed(text)[0] == re.findall(r"\w+", text)


@given(st.text() | st.text("aB1.,'\" \n”。字ก\u0301", max_size=40), st.sampled_from(["en", "de", "fr", "xx"]))
def test_sentences_are_in_order_and_hold_every_word(text, language):
    words, sentences = analysed(text, language)
    assert [word for sentence in sentences for word in analysed(sentence, language)[0]] == words
    places = [0]
    for sentence in sentences:
        places.append(text.index(sentence, places[-1]) + len(sentence))
    assert all(before < after for before, after in pairwise(places))


def test_languages():
    assert [language_code(given) for given in ("en-GB", "pt_BR", "Slovak", "nb", "??")] == ["en", "pt", "sk", "no", ""]
    assert detect_language("Vláda schválila rozpočet\x00", "Poslanci budú o návrhu rokovať na budúci týždeň.") == "sk"
    assert detect_language("", "政府は来週、新しい予算案を国会に提出する予定です。") == "ja"
    assert detect_language("7", "") == ""
