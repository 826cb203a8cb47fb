"""The front page: the rows that may be asked for, and those that are served."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

import msgspec

from novinka.errors import FieldError, InputError, UnknownChoiceError
from novinka.model import fields
from novinka.model.answers import Pick
from novinka.model.rules import MAX_HOURS, positive

MAX_PLANS, MAX_LISTED = 100, 1_000
ROWS, CARDS = 3, 10  # in one answer, and in one row
MAX_ROWS, MAX_CARDS = 100, 50  # on one page, and in one row

Kind = Literal[
    "updates",  # stories that the reader knows, and that have moved since
    "top",  # what most outlets carry, or most readers open
    "for_you",
    "quiet",  # from sources that seldom publish
    "latest",
    "section",  # a row for each folder; failing those each category; failing those each source
    "topic",  # a row for each
    "storyline",  # a row for each
    "more",  # rows of whatever is left, at the end
    "custom",  # all that the plan's own filters let through
]


class RowPlan(msgspec.Struct, kw_only=True, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A row that a page may have, or a family of rows. An article must pass every filter that is given."""

    id: str = ""  # default: its kind. What is learned about a row is kept under its id
    title: str = ""
    kind: Kind = "custom"
    fixed: bool = False  # fixed rows open the page, in the order given; the others adapt
    weight: float = 1.0  # multiplies its chance of coming early
    query: str = ""  # a saved search
    articles: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    max_age: float | None = None  # hours

    @classmethod
    def checked(cls, given: "RowPlan | Mapping[str, Any]") -> "RowPlan":
        row = msgspec.structs.asdict(given) if isinstance(given, RowPlan) else fields.as_mapping(given)
        for key in row.keys() - cls.__struct_fields__:
            raise UnknownChoiceError("field", key, cls.__struct_fields__)
        clean: dict[str, Any] = {key: fields.name(key, row.get(key)) for key in ("id", "title", "kind", "query")}
        kind = clean["kind"] = clean["kind"] or "custom"
        if kind not in get_args(Kind):
            raise UnknownChoiceError("kind", kind, get_args(Kind))
        clean["id"] = clean["id"] or (clean["title"] if kind == "custom" else kind)
        if not 0 < len(clean["id"]) <= 200:
            raise FieldError("id", "a custom row needs an id or a title, of up to 200 characters")
        if not isinstance(row.get("fixed", False), bool):
            raise FieldError("fixed", "is not true or false")
        clean |= {key: _names(key, row.get(key)) for key in ("articles", "sources", "categories", "languages")}
        return cls(
            **clean,
            fixed=row.get("fixed", False),
            weight=positive("weight", row.get("weight"), 1_000) or 1.0,
            max_age=positive("max_age", row.get("max_age"), MAX_HOURS),
        )


STANDARD_LAYOUT = (
    RowPlan(id="updates", kind="updates", fixed=True),
    RowPlan(id="top", kind="top", fixed=True),
    RowPlan(id="for_you", kind="for_you", weight=2.0),
    RowPlan(id="quiet", kind="quiet", weight=1.2),
    RowPlan(id="storyline", kind="storyline"),
    RowPlan(id="section", kind="section"),
    RowPlan(id="topic", kind="topic", weight=0.8),
    RowPlan(id="more", kind="more"),
)


class Card(Pick, frozen=True):
    """A story, by way of one of its articles. Its verdict is `new` or `update`: a repeat gets no card."""

    outlets: list[str] = msgspec.field(default_factory=list)  # those that have the story, this article's first
    articles: int = 1  # how many the story has


class Row(msgspec.Struct, frozen=True):
    id: str  # the `row` of events about it
    kind: Kind
    title: str
    picks: list[Card]


class Page(msgspec.Struct, frozen=True):
    rows: list[Row]
    cursor: str | None  # for the next rows; None at the end
    left: int = (
        0  # stories not served yet. If 0 at the end, the reader is caught up; else the page hit its length limit
    )


def checked_layout(layout: object) -> tuple[RowPlan, ...]:
    if isinstance(layout, str | bytes | Mapping) or not isinstance(layout, Iterable):
        raise FieldError("layout", f"expected a list of rows, not {type(layout).__name__}")
    plans: dict[str, RowPlan] = {}
    for number, given in enumerate(layout, 1):
        if number > MAX_PLANS:
            raise FieldError("layout", f"is over the limit of {MAX_PLANS} rows")
        try:
            plan = given if given in STANDARD_LAYOUT else RowPlan.checked(given)
        except InputError as error:
            raise FieldError("layout", f"row {number}: {error}") from None
        if plans.setdefault(plan.id, plan) is not plan:
            raise FieldError("layout", f"row {number}: the id {plan.id!r} is taken; give each row its own")
    return tuple(plans.values())


def _names(field: str, values: object) -> tuple[str, ...]:
    values = () if values is None else [values] if isinstance(values, str) else values
    if not isinstance(values, list | tuple) or len(values) > MAX_LISTED:
        raise FieldError(field, f"expected a list of up to {MAX_LISTED:,} names")
    return tuple(fields.name(field, value) for value in values)
