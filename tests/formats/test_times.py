import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novinka.errors import InputError
from novinka.formats import BadRow


@pytest.fixture(scope="module")
def times(articles):
    def read(*values, **options):
        records = articles("\n".join(json.dumps({"id": "a", "date": value}) for value in values), **options)
        return [record if isinstance(record, BadRow) else record.published for record in records]

    return read


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        "2025-03-14T15:30:00Z",
        "2025-03-14T16:30:00+01:00",
        "2025-03-14 15:30:00 UTC",
        "2025-03-14 16:30:00 +0100 CET",
        "2025-03-14 03:30 PM",
        "2025/3/14 15:30",
        "14. 3. 2025 15:30",
        "14.03.25, 15:30",
        "3/14/2025 3:30\u202fpm",
        "Fri 14/03/2025 15:30",
        "15:30 14-03-2025",
        "Fri, 14 Mar 2025 10:30:00 EST",
        "March 14th, 2025 at 8:30 AM PDT",
        "14 Mar 2025 17:30 GMT+2",
        "Fri Mar 14 2025 16:30:00 GMT+0100 (Central European Standard Time)",
        "Fri Mar 14 15:30:00 +0000 2025",
        "14/Mar/2025:08:30:00 -0700",
        "14-Mar-25 15:30",
        "20250314153000",
        "20250314T153000Z",
        1741966200,
        1741966200.0,
        "1741966200000",
        1741966200000000000,
    ],
)
def test_spellings(times, value):
    assert times(value) == [utc(2025, 3, 14, 15, 30)]


@pytest.mark.parametrize(
    "value",
    ["soon", "March 2025", "14 March", "15:30", "01 02 2025", "31/02/2025", 45730, "1.74E+12", -1, True, "9" * 5000],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_a_whole_time_is_reported(times, value):
    assert times(value)[0].cause.startswith("published: ")


def test_missing_times(times):
    assert times("", None, "NULL", "n/a") == [None] * 4


def test_a_later_row_settles_the_order(times):
    assert times("01/02/2025", "2025-03-04", "13/02/2025", "03/02/2025") == [
        utc(2025, 2, 1),
        utc(2025, 3, 4),
        utc(2025, 2, 13),
        utc(2025, 2, 3),
    ]
    assert times("01/02/2025", "01/13/2025") == [utc(2025, 1, 2), utc(2025, 1, 13)]


def test_an_ambiguous_column_is_not_guessed(times):
    good, bad = times("02/02/2025", "01/02/2025")
    assert (good, bad.place) == (utc(2025, 2, 2), "input, line 2")
    assert "'01/02/2025'" in bad.cause
    assert "--date-order" in bad.cause
    assert times("01/02/2025", "2025-01-03", date_order="dmy") == [utc(2025, 2, 1), utc(2025, 1, 3)]


def test_a_row_against_the_order_is_reported(times):
    assert "does not have the day first" in times("13/02/2025", "02/13/2025")[1].cause


def test_each_column_has_its_own_order(articles):
    first, _ = articles("id,date,expires\na,01/02/2025,01/02/2026\nb,13/02/2025,02/13/2026\n")
    assert (first.published, first.expires) == (utc(2025, 2, 1), utc(2026, 1, 2))


def test_the_timezone_is_only_for_times_that_name_none(times):
    values = ("2025-01-10 12:00", "2025-07-10 12:00", "2025-07-10T12:00:00Z", "10 Jul 2025 12:00 GMT", 1741966200)
    assert [time.hour for time in times(*values, timezone="Europe/Prague")] == [11, 10, 12, 12, 15]
    assert times("2025-01-10 12:00", timezone="-03:30") == [utc(2025, 1, 10, 15, 30)]


def test_an_ambiguous_zone_needs_the_timezone(times):
    assert "--timezone" in times("14 Mar 2025 21:00 IST")[0].cause
    assert times("14 Mar 2025 21:00 IST", timezone="Asia/Kolkata") == [utc(2025, 3, 14, 15, 30)]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "", "+25"])
def test_an_unknown_timezone_is_refused(times, zone):
    with pytest.raises(InputError, match="--timezone"):
        times("2025-01-10", timezone=zone)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    seconds=st.lists(st.integers(10**9, 3 * 10**9), min_size=1, max_size=4),
    pattern=st.sampled_from(["%d/%m/%Y %X", "%m/%d/%y %I:%M:%S %p", "%d.%m.%Y %X", "%b %d, %Y %X", "%Y%m%d%H%M%S"]),
)
def test_a_time_is_right_or_reported_as_ambiguous(times, seconds, pattern):
    truth = [datetime.fromtimestamp(second, UTC) for second in seconds]
    for time, read in zip(truth, times(*(time.strftime(pattern) for time in truth)), strict=True):
        assert read == time or (all(t.day <= 12 for t in truth) and "--date-order" in read.cause)


def test_a_time_past_the_year_9999_is_reported_as_written(articles):
    (bad,) = articles("id,date\na1,9999-12-31T23:59:59-12:00\n")
    assert bad.cause.startswith("published: '9999-12-31T23:59:59-12:00' is not a time")
