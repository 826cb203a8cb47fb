import io
from datetime import UTC

from hypothesis import given, settings
from hypothesis import strategies as st

from novinka.formats import write_lines
from novinka.model import Article, Event

names = st.text("ab7.0 -", min_size=1).filter(str.strip)
moments = st.datetimes(timezones=st.just(UTC))
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.just("10:30"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "title", "user"]), inner),
    max_leaves=4,
)
lookalikes = ["link", "Title", "body", "date", "Time", "ID", "item_id", "Shown", "event_id", "items", "metadata", ""]
metadata = st.dictionaries(st.sampled_from(lookalikes), values, max_size=4)

article_rows = st.fixed_dictionaries(
    {"id": names}, optional={"title": st.text(), "text": st.text(), "published": moments, "expires": moments}
)
event_rows = st.fixed_dictionaries(
    {
        "reader": names,
        "time": moments,
        "type": st.just("catch_up"),
        "quotes": st.just([{"text": "A.", "article": "a"}]),
    },
    optional={"article": names, "dwell": st.floats(0, 1e6), "scrolled": st.booleans(), "shown": st.lists(names)},
)


def exported(records):
    out = io.BytesIO()
    write_lines(records, out)
    return out.getvalue()


def test_one_line_for_each_record():
    records = [Article(id="a1", title="Café"), Article(id="a2", metadata={"link": "x"})]
    assert exported(records).decode() == '{"id":"a1","title":"Café"}\n{"id":"a2","link":"x","url":null}\n'


@settings(derandomize=True, deadline=None, max_examples=80)
@given(rows=st.lists(st.tuples(article_rows, metadata), max_size=3))
def test_exported_articles_read_back_the_same(articles, rows):
    records = [Article.checked(row | extra) for row, extra in rows]
    assert articles(exported(records), timezone="Asia/Tokyo") == records


@settings(derandomize=True, deadline=None, max_examples=80)
@given(rows=st.lists(st.tuples(event_rows, metadata), max_size=3))
def test_exported_events_read_back_the_same(events, rows):
    records = [Event.checked(row | extra) for row, extra in rows]
    assert events(exported(records)) == records
