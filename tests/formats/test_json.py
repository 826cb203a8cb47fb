import json

import pytest

from novinka.errors import InputError
from novinka.formats import BadRow, limits
from novinka.model import Article

ROWS = [{"id": "a1", "title": "Café"}, {"id": "a2", "title": "Bridge"}]
EXPECTED = [Article(**row) for row in ROWS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=0),
        '{"articles": [\n' + ",\n".join(map(json.dumps, ROWS)) + "\n]}",
        json.dumps({"status": "ok", "errors": [], "articles": ROWS}, indent=2),
        json.dumps({"title": "My export", "items": ROWS}),
        json.dumps({"response": {"docs": ROWS}}),
    ],
)
def test_shapes(articles, text, encoding):
    assert articles(text.encode(encoding)) == EXPECTED


def test_one_object_with_a_list_of_its_own(articles):
    images = [{"url": "https://example.org/1.jpg"}]
    (article,) = articles(json.dumps({"title": "Café", "text": "Open.", "images": images}))
    assert (article.title, article.metadata) == ("Café", {"images": images})


@pytest.mark.parametrize("text", ["", "\n", "[]", '{"articles": []}'])
def test_nothing_to_read(articles, text):
    assert articles(text) == []


def test_two_lists_are_not_guessed_between(articles):
    with pytest.raises(InputError, match=r"several lists \(old, new\)"):
        articles(json.dumps({"old": ROWS, "new": ROWS}))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "a0", "title": "cut sh', "is not valid JSON"),
        (b'{"id": "a0",', "is not valid JSON"),
        (b"# a comment", "is not valid JSON"),
        (b"7", "expected an object"),
        (b'{"title": "caf\xe9"}', "save the file as UTF-8"),
        (b'{"title": ["x"]}', "title: expected text"),
        (b'{"x": ' + b"[" * 100_000 + b"}", "nested too deeply"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("position", range(3))
def test_a_bad_line_is_reported_and_the_others_kept(articles, line, cause, position):
    lines = [json.dumps(row).encode() for row in ROWS]
    lines.insert(position, line)
    records = articles(b"\n".join(lines))
    bad = records.pop(position)
    assert (bad.place, records) == (f"input, line {position + 1}", EXPECTED)
    assert cause in bad.cause


def test_nan_is_a_missing_value(articles):
    assert articles('{"id": "a1", "title": NaN}\n{"id": "a2"}') == [Article(id="a1"), Article(id="a2")]


def test_a_bad_item_has_its_place(articles):
    assert articles('\n[{"id": "a1"},\n 7]')[1].place == "input, item 2 (line 3)"


@pytest.mark.parametrize("end", ["", ', {"id": "a'])
def test_an_array_cut_short_keeps_its_rows(articles, end):
    *good, bad = articles(json.dumps(ROWS)[:-1] + end)
    assert good == EXPECTED
    assert isinstance(bad, BadRow)


def test_a_broken_document_is_refused_with_its_line(articles):
    with pytest.raises(InputError, match="line 3: is not valid JSON"):
        articles('{\n"articles": [\noops]}')


def test_a_document_over_the_limit_is_refused(articles, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT", 40)
    with pytest.raises(InputError, match="limit of 40 bytes for one JSON document; write it as JSON Lines"):
        articles(json.dumps(ROWS, indent=2))
