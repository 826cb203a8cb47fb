from datetime import UTC, datetime, timedelta

from novinka import Event
from novinka.evaluation.credit import credit, shown_lists
from novinka.model.experiment import ServedList


def at(minute):
    return datetime(2025, 3, 1, tzinfo=UTC) + timedelta(minutes=minute)


def click(minute, article, reader="ana", **fields):
    return Event(reader=reader, type="click", time=at(minute), article=article, **fields)


def saw(minute, shown, list="", reader="ana"):
    return Event(reader=reader, type="impression", time=at(minute), shown=tuple(shown), list=list)


LISTS = [
    ServedList(id="one", reader="ana", time=at(0), articles=("a", "b")),
    ServedList(id="two", reader="ana", time=at(10), articles=("b", "c")),
]


def test_a_click_goes_to_the_list_that_it_names_however_late_or_early():
    assert credit(LISTS, [click(900, "b", list="one"), click(9, "c", list="two")]) == [{"b": None}, {"c": None}]


def test_any_other_goes_to_the_last_list_that_offered_it():
    assert credit(LISTS, [click(11, "b"), click(11, "a")]) == [{"a": None}, {"b": None}]


def test_clicks_from_elsewhere_count_for_nothing():
    stray = [click(40, "b"), click(5, "c"), click(11, "b", list="search"), click(11, "c", list="one")]
    assert credit(LISTS, [*stray, click(11, "b", "ben", list="two")]) == [{}, {}]


def test_a_click_counts_once_with_its_longest_dwell():
    assert credit(LISTS, [click(1, "a", dwell=40), click(2, "a"), click(3, "a", dwell=3)]) == [{"a": 40}, {}]


def test_parts_of_a_list_are_joined():
    events = [saw(2, "bc", "x"), saw(0, "ab", "x"), click(1, "a"), saw(3, "d"), saw(4, "e"), saw(50, "f", "x")]
    assert ["".join(entry.articles) for entry in shown_lists(events)] == ["abc", "d", "e", "f"]


def test_a_place_that_all_readers_share_holds_a_new_list_on_each_page():
    events = [saw(0, "a", "next"), saw(1, "b", "next"), click(2, "b"), saw(3, "c", "next"), saw(4, "d", "next", "ben")]
    assert ["".join(entry.articles) for entry in shown_lists(events)] == ["ab", "c", "d"]
