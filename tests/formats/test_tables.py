import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novinka.errors import InputError
from novinka.formats import BadRow, limits
from novinka.formats.mind import read_news
from novinka.model import Article

TABLE = 'id,headline,body\na1,Café reopens,"Yes, it’s ""back"".\nAt last."\na2,Bridge closes,For a week.\n'
EXPECTED = [
    Article(id="a1", title="Café reopens", text='Yes, it’s "back".\nAt last.'),
    Article(id="a2", title="Bridge closes", text="For a week."),
]


def outline(records):
    return [record.place.removeprefix("input, ") if isinstance(record, BadRow) else record.id for record in records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(articles, encoding):
    assert articles(TABLE.encode(encoding)) == EXPECTED


def test_central_european_windows_text(articles):
    text = "Vláda schválila rozpočet. Ľudia čakajú, že ceny budú ešte rásť, a školy žiadajú ďalšie peniaze."
    assert articles(f"id;text\na1;{text}\n".encode("cp1250")) == [Article(id="a1", text=text)]


def test_the_first_accent_may_come_late(articles):
    assert articles("id,text\n" + f"a,{'word ' * 1000}\n" * 300 + "z,café\n")[-1].text == "café"


@pytest.mark.parametrize("above", ["sep=,\n", "Title,March export\n,,\n\n", 'The "big list\n', "[Export]\n"])
def test_rows_above_the_header(articles, above):
    assert articles(above + TABLE) == EXPECTED


def test_empty_rows_and_repeated_headers_are_skipped(articles):
    assert articles(TABLE + "\n,,\n  \n" + TABLE) == EXPECTED * 2


def test_unnamed_and_repeated_columns_are_kept(articles):
    assert articles(",id,tag,tag,\n0,a1,x,y,\n")[0].metadata == {"column 1": "0", "tag 3": "x", "tag 4": "y"}


def test_a_field_in_two_columns_is_refused(articles):
    with pytest.raises(InputError, match="line 1: more than one column is named 'title'"):
        articles("title,title\nx,y\n")


def test_a_row_with_too_few_or_too_many_cells_is_reported(articles):
    assert outline(articles("id,title\na1\na2,x,y\na3,x,,\n")) == ["line 2", "line 3", "a3"]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("a2,x,y\na3,x,y\n", ["a2", "a3"]),
        ('a2,x,y\na3,"two\nlines",y\na4,x,y\n', ["a2", "a3", "a4"]),
        ('a2,x,y\na3,x,12"\n', ["a2", "a3"]),
        ('a2,"also open,y\na3,x,y\n', ["line 3", "a3"]),
    ],
)
def test_a_stray_quote_swallows_no_rows(articles, rest, expected):
    records = articles('id,title,text\na1,"open,y\n' + rest)
    assert outline(records) == ["line 2", *expected]
    assert "unbalanced quotes" in records[0].cause


def test_quotes_are_plain_characters_in_unquoted_tsv(articles):
    titles = ['"We won," she said', '"Open', 'shut"']
    assert [a.title for a in articles("id\ttitle\n" + "".join(f"a\t{title}\n" for title in titles))] == titles


def test_huge_cells(articles):
    text = "word " * 300_000 + "end"
    assert articles(f'id,text\na1,"{text}"\n')[0].text == text


def test_a_row_over_the_limit_is_skipped(articles, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW", 50)
    assert articles(f"id,text\na1,{'x' * 500}\na2,y\n") == [
        BadRow("input, line 2", "is over the limit of 50 characters"),
        Article(id="a2", text="y"),
    ]


def test_ids_that_a_data_frame_wrote_as_floats(events):
    assert [(e.reader, e.article) for e in events("user,item\n7.0,101.0\n007,v1.0\n")] == [
        ("7", "101"),
        ("007", "v1.0"),
    ]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    cells=st.lists(st.tuples(*[st.text(' ab,;|"\n\r').map(str.strip)] * 2), max_size=5),
    separator=st.sampled_from(",;|\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_quoted_table_reads_back(articles, cells, separator, ending):
    out = io.StringIO(newline="")
    writer = csv.writer(out, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_ALL)
    writer.writerows([("id", "title", "text"), *(("a", *row) for row in cells)])
    assert [(a.title, a.text) for a in articles(out.getvalue())] == cells


def test_a_row_of_totals_is_no_event(events):
    table = "reader,article,time,dwell\nTotal,101,2025-03-14 09:30,12\nTotal,101,,12\n"
    kept, refused = events(table)
    assert (kept.reader, refused.place) == ("Total", "input, line 3")
    assert "totals" in refused.cause


def test_mind_news_that_a_spreadsheet_saved(tmp_path):
    lines = ["My export\t\t\t\t", '"N1"\t"news"\t"world"\t"A ""b"""\t""', 'N2\tnews\tworld\t"Quoted"\tText']
    (tmp_path / "news.tsv").write_text("\n".join(lines))
    heading, *found = read_news(tmp_path / "news.tsv")
    assert isinstance(heading, BadRow)
    assert [(article.id, article.title) for article in found] == [("N1", 'A "b"'), ("N2", '"Quoted"')]
