import gzip
import io
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novinka.errors import InputError
from novinka.formats import BadRow, read_articles, read_events
from novinka.model import Article, Event

PROSE = "The café on the river reopened on Monday after three months of repairs, its owner said. " * 3 + "Guests came."
PAGE = f"""<!DOCTYPE html><html><head><meta charset="utf-8"><title>Café reopens</title>
<link rel="canonical" href="https://example.org/cafe">
<meta property="article:published_time" content="2025-03-04T09:30:00+01:00"></head>
<body><nav><a href="/">Home</a></nav><article><h1>Café reopens</h1><p>{PROSE}</p></article>
<footer>Subscribe</footer></body></html>"""


def parquet(**columns):
    out = io.BytesIO()
    pl.DataFrame(columns).write_parquet(out)
    return out.getvalue()


SAMPLES = {"csv": b"id,title\na1,T\n", "json": b'[{"id": "a1", "title": "T"}]', "parquet": parquet(id="a1", title="T")}


class Trickle(io.BytesIO):
    """A pipe gives what it has, which may be one byte."""

    def read(self, size):
        return super().read(1)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", SAMPLES)
def test_the_content_decides_the_format(tmp_path, kind, pack):
    path = tmp_path / "export[1].txt"
    path.write_bytes(pack(SAMPLES[kind]))
    pipe = Trickle(pack(SAMPLES[kind]))
    assert list(read_articles(path)) == list(read_articles(pipe)) == [Article(id="a1", title="T")]
    assert not pipe.closed


def test_parquet_types(events):
    noon = datetime.fromisoformat("2025-03-04 12:00")
    content = parquet(user_id=[Decimal(7), None], ts=[noon, noon], shown=[[1, 2], [3]], note=[None, "x"])
    assert events(content, timezone="Europe/Prague") == [
        Event(reader="7", type="impression", time=datetime(2025, 3, 4, 11, tzinfo=UTC), shown=("1", "2")),
        BadRow("input, row 2", "reader: is missing"),
    ]


@pytest.mark.parametrize(("header", "row"), [("id,title\n", "{0},{0}{0}\n"), ("", '{{"id":{0},"title":"{0}{0}"}}\n')])
def test_gzip_cut_short_keeps_its_whole_rows(articles, header, row):
    packed = gzip.compress((header + "".join(map(row.format, range(2000)))).encode())
    *good, bad = articles(packed[: len(packed) // 2])
    good = [article for article in good if isinstance(article, Article)]
    assert len(good) > 800
    assert good == [Article(id=str(n), title=f"{n}{n}") for n in range(len(good))]
    assert "cut short" in bad.cause


def test_a_wrong_checksum_is_reported(articles):
    packed = gzip.compress(SAMPLES["csv"])
    assert "damaged" in articles(packed[:-8] + bytes(8))[-1].cause


def test_a_gzip_bomb_is_refused(articles):
    with pytest.raises(InputError, match="unpacks to over 500 times its size"):
        articles(gzip.compress(b'{"text": "') + gzip.compress(b"a" * 10_000_000) * 100)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04" + bytes(range(256)), "save a workbook as CSV"),
        (b'<?xml version="1.0"?>\n<urlset><url/></urlset>', "is XML or HTML"),
        (SAMPLES["parquet"][:-20], "cannot be read as Parquet"),
        (gzip.compress(SAMPLES["parquet"])[:-50], "cut short"),
    ],
    ids=["zip", "xml", "parquet", "gzip"],
)
def test_unusable_files(articles, content, message):
    with pytest.raises(InputError, match=message):
        articles(content)


def test_unusable_paths(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        list(read_articles(tmp_path / "gone.csv"))
    with pytest.raises(InputError, match="holds no text or HTML files"):
        list(read_articles(tmp_path))
    with pytest.raises(InputError, match="is a folder"):
        list(read_events(tmp_path))


def test_a_folder_of_text_and_pages(tmp_path):
    folder = tmp_path / "monday"
    (folder / "web").mkdir(parents=True)
    (folder / "a.md").write_bytes("# Café reopens\r\n\r\nIt is open.\r\n".encode("utf-16"))
    (folder / "empty.txt").touch()
    (folder / ".hidden.txt").write_text("x")
    (folder / "logo.png").write_bytes(b"\x89PNG")
    (folder / "web" / "b.HTML").write_bytes(PAGE.encode())
    text, empty, page = read_articles(folder)
    assert text == Article(id="monday/a.md", title="Café reopens", text="It is open.")
    assert empty == BadRow(str(folder / "empty.txt"), "holds no article text")
    assert page == Article(
        id="monday/web/b.HTML",
        title="Café reopens",
        text=PROSE,
        url="https://example.org/cafe",
        source="example.org",
        published=datetime(2025, 3, 4, 8, 30, tzinfo=UTC),
    )
    assert list(read_articles(folder / "a.md")) == [text]


def test_a_page_from_a_pipe(articles):
    assert [(a.id, a.text) for a in articles(PAGE)] == [("https://example.org/cafe", PROSE)]


def test_json_lines_need_no_heavy_library():
    code = """if True:
        import io, sys, novinka.formats
        list(novinka.formats.read_articles(io.BytesIO(b'{"id": "a", "date": "2025-03-04 10:00"}')))
        print({"polars", "dateutil", "chardet", "trafilatura"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


PIECES = [
    b"id",
    b"user",
    b"item",
    b"date",
    b"shown",
    b"1/2/25",
    b"7",
    b"\xff",
    b"\0",
    *map(str.encode, ',\t\n\r"{}[]: '),
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    start=st.sampled_from([b"", b"id,date\n", b"user\tshown\tdate\n", b'{"id":', b'[{"user":7,', b"\xff\xfe"]),
    rest=st.lists(st.sampled_from(PIECES), max_size=20),
)
def test_any_bytes_give_records_or_our_own_error(articles, events, start, rest):
    for read in (articles, events):
        try:
            records = read(start + b"".join(rest))
        except InputError:
            continue
        assert all(isinstance(record, Article | Event | BadRow) for record in records)
