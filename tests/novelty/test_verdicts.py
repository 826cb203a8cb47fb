import random
import sys

import pytest

from novinka.errors import FieldError, NotFoundError, UnknownChoiceError

ADDED = "Divers recovered a missing forklift driver from the dock basin at dawn."
FOOTER = "Night workers! Morning Courier members enjoy puzzles, recipes and discounted theatre tickets."


def judged(engine, text, **fields):
    engine.add_articles([{"id": "second", "text": text, "source": "courier", **fields}])
    return engine.novelty("second", read=["first"])


def test_a_copy_is_a_repeat_with_no_novelty(engine, report):
    found = judged(engine, report)
    assert (found.score, found.verdict, found.new_sentences) == (0, "repeat", [])


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.rsplit("\n\n", 2)[0],
        lambda text: "\n\n".join(reversed(text.split("\n\n"))),
        lambda text: text.replace("12 workers", "twelve workers"),
        lambda text: text.replace(
            "Police will not reopen the coast road", "Police added that they will not reopen the coast road"
        ),
        lambda text: f"By Maren Holt\n\n{text}",
        lambda text: f"LINDHOLM, May 3 (Newswire) - {text}",
        lambda text: f"{text}\n\n(Reporting by Maren Holt; editing by Per Dahl)",
        lambda text: f"{text}\n\nSubscribe today for unlimited access.",
    ],
    ids=["shortened", "reordered", "spelt out", "padded", "byline", "dateline", "credit", "appeal"],
)
def test_an_edit_that_adds_no_news_is_a_repeat(engine, report, edit):
    assert judged(engine, edit(report), title="Deadly blaze at the docks").verdict == "repeat"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("killed 12", "killed 14"),
        ("killed 12", "killed 19"),  # a figure that was read elsewhere
        ("killed 12 workers and injured 19", "killed 19 workers and injured 12"),
        ("had failed", "had not failed"),
        ("will not reopen", "will reopen"),
        ("master Ingrid Solberg", "master Odile Marwick"),
        ("master Ingrid Solberg", "master Tomas Varga"),  # a name that was read elsewhere
        ("Ingrid Solberg blamed Tomas Varga", "Tomas Varga blamed Ingrid Solberg"),
        ("Ingrid Solberg blamed", "Odile Marwick blamed"),
        ("in March", "in April"),
        ("prices rose", "prices fell"),
        ("after traders", "before traders"),
    ],
)
@pytest.mark.parametrize("article", ["second", "first"], ids=["elsewhere", "in place"])
def test_a_changed_fact_is_an_update_and_is_quoted(engine, report, old, new, article):
    engine.record([{"reader": "ana", "article": "first"}])
    text = report.replace(old, new)
    engine.add_articles([{"id": article, "title": "Grain terminal fire kills 12", "text": text}])
    found = engine.novelty(article, reader="ana")
    assert found.verdict == "update"
    assert found.new_sentences == [line for line in text.split("\n") if new in line]
    assert found.score > 0


def test_a_changed_headline_figure_is_quoted(engine, report):
    assert judged(engine, report, title="Grain terminal fire kills 15").new_sentences == [
        "Grain terminal fire kills 15"
    ]


def test_new_sentences_leave_out_the_page_furniture(engine, report):
    found = judged(engine, f"By Maren Holt\n\nLINDHOLM — {ADDED}\n\n{report}\n\nAlso read: Ten soups for winter")
    assert (found.verdict, found.new_sentences) == ("update", [ADDED])


def test_an_outlets_footer_is_never_news(engine, report):
    others = [
        "Otters returned to the river.",
        "The opera hired a tenor.",
        "Snow shut the pass.",
        "Bakers went on strike.",
    ]
    engine.add_articles({"id": text, "text": f"{text}\n\n{FOOTER}", "source": "courier"} for text in others)
    assert judged(engine, f"{report}\n\n{FOOTER}").verdict == "repeat"
    assert engine.novelty(others[0], read=[others[1]]).new_sentences == [others[0]]
    assert engine.novelty(others[0], read=[others[1]]).verdict == "new"


def test_a_fact_that_an_outlet_keeps_retelling_is_not_a_footer(engine, report):
    fact = "The fire at the grain terminal started in the eastern silo."
    sequels = ["Insurers arrived.", "Funerals began.", "Unions marched.", "Cranes were scrapped."]
    engine.add_articles({"id": text, "text": f"{text}\n\n{fact}", "source": "courier"} for text in sequels)
    assert judged(engine, f"{report}\n\n{fact}").new_sentences == [fact]


@pytest.mark.parametrize("fields", [{"text": "Terminal owner arrested."}, {"title": "Lindholm fire was arson"}, {}])
def test_a_teaser_is_not_folded_for_being_short(engine, fields):
    engine.add_articles([{"id": "teaser", **fields}])
    assert engine.novelty("teaser", read=["first"]).verdict != "repeat"


def test_todays_template_item_is_never_folded_into_yesterdays(engine):
    rates = [301, 302, 301, 302, 301, 302, 301, 302, 301, 302, 301]
    for day, rate in enumerate(rates, 1):
        line = f"The central bank sold the dollar at {rate} crowns today."
        text = f"{line}\n\nRates at commercial counters may differ."
        published = f"2024-03-{day:02}T09:00:00Z"
        engine.add_articles(
            [{"id": day, "title": "Exchange rates", "text": text, "source": "bank", "published": published}]
        )
        if day > 1:
            found = engine.novelty(str(day), reader="ana")
            assert (found.verdict, found.new_sentences) == ("update", [line]), day
        engine.record([{"reader": "ana", "article": day}])


def test_an_unrelated_article_is_new(engine):
    found = engine.novelty("chess", read=["first"])
    assert found.verdict == "new"
    assert found.new_sentences == [
        "A schoolgirl won the national chess final with a rook sacrifice.",
        "Her coach wept.",
    ]


def test_reading_never_raises_novelty_and_an_article_read_has_none(engine, report):
    rng, words = random.Random(0), report.replace(".", "").split()
    ids = [f"made-{n}" for n in range(12)]
    for name in ids:
        starts = rng.sample(range(len(words) - 12), 3)
        engine.add_articles([{"id": name, "text": "\n\n".join(" ".join(words[i : i + 12]) + "." for i in starts)}])
    for name in ids:
        order = rng.sample(ids, len(ids))
        scores = [engine.novelty(name, read=order[:count]).score for count in range(len(ids) + 1)]
        assert scores == sorted(scores, reverse=True)
        assert scores[-1] == 0 < scores[0] < 1


def test_a_copy_and_a_change_are_found_in_a_long_history_and_a_long_text(engine):
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("bdfgklmnprtv", k=7)) for _ in range(3000)]

    def text(sentences):
        return " ".join(
            f"The {' '.join(rng.choices(vocabulary, k=12))} cost {n + 30} crowns." for n in range(sentences)
        )

    texts = [text(3000)] + [text(5) for _ in range(300)]
    engine.add_articles({"id": n, "text": text} for n, text in enumerate(texts))
    engine.record({"reader": "ana", "article": n} for n in range(len(texts)))
    for n in (0, 7):
        engine.add_articles(
            [{"id": "copy", "text": texts[n]}, {"id": "edit", "text": texts[n].replace(" 33 ", " 34 ")}]
        )
        assert engine.novelty("copy", reader="ana").verdict == "repeat"
        assert engine.novelty("edit", reader="ana").new_sentences == [
            texts[n].split(". ")[3].replace(" 33 ", " 34 ") + "."
        ]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, FieldError, "read or reader"),
        ({"read": "first"}, FieldError, "list of article ids"),
        ({"read": ["gone"]}, NotFoundError, "gone"),
        ({"read": [], "method": "magic"}, UnknownChoiceError, "auto"),
    ],
)
def test_bad_arguments_are_named(engine, arguments, error, message):
    with pytest.raises(error, match=message):
        engine.novelty("first", **arguments)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("", "", "repeat"),
        ("killed 12", "killed 14", "update"),
        ("the pumps.", "the 40 pumps.", "update"),
        ("the pumps.", f"the pumps.\n\n{ADDED}", "update"),
    ],
)
def test_a_list_folds_a_very_long_copy_but_shows_an_edit_anywhere(engine, report, monkeypatch, old, new, verdict):
    monkeypatch.setattr(sys.modules["novinka.novelty.judge"], "BRIEF_WORDS", 45)  # which ends in the third paragraph
    judged(engine, report.replace(old, new), title="Grain terminal fire kills 12")
    engine.record([{"reader": "ana", "article": "first"}])
    picks = {pick.id: pick for pick in engine.read_next("first", reader="ana", method="more-like-this")}
    assert picks["second"].verdict == verdict
    assert not new or any(new.split("\n")[-1] in sentence for sentence in picks["second"].new_sentences)
