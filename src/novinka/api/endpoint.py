"""How a route is declared: once, for the router, the guard and the OpenAPI document."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

import msgspec
from litestar.handlers import HTTPRouteHandler
from litestar.openapi.spec import Operation
from litestar.params import QueryParameter

from novinka.api import visitors as visitor_tokens
from novinka.api.problems import Problem
from novinka.model.fields import MAX_COUNT
from novinka.model.rules import MAX_HOURS

T = TypeVar("T")

ArticleId = Annotated[str, QueryParameter(description="An article's id.")]
Reader = Annotated[str | None, QueryParameter(description="A reader's id. With a publishable key, leave it out.")]
Limit = Annotated[int, QueryParameter(ge=0, le=MAX_COUNT, description="How many to return, at most.")]
Method = Annotated[str, QueryParameter(description="`auto` is our best; the others are published methods.")]

_NAMES = {"type": "array", "items": {"type": "string"}}
FILTERS = {
    "source": ("Only articles from these sources.", _NAMES),
    "category": ("Only articles in these categories.", _NAMES),
    "language": ("Only articles in these languages.", _NAMES),
    "max_age": ("Only articles of the last so many hours.", {"type": "number", "minimum": 0, "maximum": MAX_HOURS}),
}
_AT = {"at": ("The clock for decay, windows and embargo; default: now.", {"type": "string", "format": "date-time"})}
_REFUSALS = {
    "400": "A field is wrong. Nothing was stored.",
    "401": "The key is missing, unknown or revoked.",
    "403": "A publishable key may not do this, or not from this origin.",
    "404": "There is no such thing, or none that may be shown.",
    "413": "The body or the batch is too large.",
    "429": "Too many requests; see Retry-After.",
    "503": "The store cannot be used just now.",
}


class Items(msgspec.Struct, Generic[T]):
    items: list[T]


class Terms(NamedTuple):
    visitors: bool
    filters: bool
    parameters: frozenset[str]  # all that the query string may hold
    required: frozenset[str]
    single: frozenset[str]  # those that may not be repeated


def endpoint(
    method: Literal["GET", "POST", "PATCH", "DELETE"],
    path: str,
    *,
    visitors: bool = False,
    filters: bool = False,
    body: Any = None,
    status: int = 200,
    **litestar_options: Any,
) -> Callable[[Callable[..., Any]], HTTPRouteHandler]:
    """Declare an async function of `request: Call` and of query parameters. Its docstring describes it to users.

    visitors: a publishable key may call it. Take the reader from `request.reader(...)` or `required_reader(...)`.
    filters: it takes source, category, language and max_age, which narrow `request.engine`, and `request.at`.
    body: the type (or JSON Schema) of what it reads with `request.parsed` or `request.rows`; or a file's media type.
    """

    def declare(function: Callable[..., Any]) -> HTTPRouteHandler:
        own = {name: p for name, p in inspect.signature(function).parameters.items() if name != "request"}
        terms = Terms(
            visitors,
            filters,
            frozenset([*own, *(FILTERS | _AT if filters else ())]),
            frozenset(name for name, parameter in own.items() if parameter.default is parameter.empty),
            frozenset(["at", "max_age", *(name for name, p in own.items() if "list[" not in str(p.annotation))]),
        )
        summary, _, description = (inspect.getdoc(function) or "").partition("\n")
        litestar_options.setdefault("tags", [function.__module__.rpartition(".")[2].capitalize()])
        return HTTPRouteHandler(
            path,
            http_method=method,
            status_code=status,
            opt={"terms": terms},
            operation_id=function.__name__,
            summary=summary,
            description=description.strip(),
            operation_class=partial(_operation, terms, body),  # type: ignore[arg-type]
            **litestar_options,
        )(function)

    return declare


def schema_of(shape: Any) -> Any:
    """A type's JSON Schema, with no references."""
    (schema,), parts = msgspec.json.schema_components([shape], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, dict):
            return inlined(parts[node["$ref"]]) if "$ref" in node else {key: inlined(v) for key, v in node.items()}
        return list(map(inlined, node)) if isinstance(node, list) else node

    return inlined(schema)


def refusals() -> dict[str, Any]:
    """The error responses that every operation refers to."""
    return {status: {"description": about, **_json(schema_of(Problem))} for status, about in _REFUSALS.items()}


def _operation(terms: Terms, body: Any, **given: Any) -> Operation:
    """What Litestar reads from the signature, with what the guard and `Call` add."""
    parameters = given["parameters"] = given["parameters"] or []
    if terms.filters:
        parameters += [
            {"name": name, "in": "query", "description": description, "schema": schema}
            for name, (description, schema) in (FILTERS | _AT).items()
        ]
    if terms.visitors:
        about = "With a publishable key: the token from POST /v1/visitors."
        parameters += [{"name": visitor_tokens.HEADER, "in": "header", "description": about, "schema": schema_of(str)}]
    if isinstance(body, str):
        given["request_body"] = {"required": True, "content": {body: {"schema": schema_of(str)}}}
    elif body is not None:
        given["request_body"] = {"required": True, **_json(body if isinstance(body, dict) else schema_of(body))}
    given["responses"] |= {status: {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS}
    given["security"] = [{"secret": []}, {"publishable": []}] if terms.visitors else [{"secret": []}]
    return Operation(**given)


def _json(schema: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
