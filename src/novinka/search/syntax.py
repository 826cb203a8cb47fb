"""The query language: text in, a tree out. Nothing here looks at the articles."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from novinka.errors import FieldError
from novinka.model import fields
from novinka.model.search import QueryError
from novinka.text import words_of

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_LENGTH, MAX_NESTING, MAX_OPERATORS = 10_000, 32, 256
MAX_PHRASE = 64  # words: phrases.py has a bit of a number for each


class Words(Struct, frozen=True):
    """Free text: any of these words."""

    text: str
    in_title: bool = False


class Phrase(Struct, frozen=True):
    """One word, or several in this order."""

    text: str
    in_title: bool = False


class Label(Struct, frozen=True):
    field: str  # source or category
    text: str


class Period(Struct, frozen=True):
    field: str  # after or before
    text: str
    seconds: float


class Not(Struct, frozen=True):
    operand: "Node"
    strict: bool = False  # written as a minus, which holds even in the models whose NOT is soft


class And(Struct, frozen=True):
    operands: tuple["Node", ...]


class Or(Struct, frozen=True):
    operands: tuple["Node", ...]
    loose: bool = False  # the words of free text, which no operator joined


Node: TypeAlias = Words | Phrase | Label | Period | Not | And | Or

# Standing side by side binds loosest, so that the filter in `tea OR coffee source:x` applies to both.
_GRAMMAR = r"""
sequence: any+
?any: all (OR all)*
?all: unit (AND unit)*
?unit: WORD -> word | PHRASE -> phrase | OPEN sequence CLOSE -> group | (NOT | SIGN | FIELD) unit -> prefixed
OR.2: /OR(?![^\s()"])/
AND.2: /AND(?![^\s()"])/
NOT.2: /NOT(?![^\s()"])/
FIELD.2: /(?i:title|source|category|after|before):/
SIGN.2: /(?<![^\s(:])[-+](?=[\w("])/
OPEN: "("
CLOSE: ")"
PHRASE: /"[^"]*"/
WORD: /[^\s()"]+/
%ignore /\s+/
"""
_QUOTES = str.maketrans("“”„«»", '"""""')
_SIGNS = re.compile(r'[-+:()"“”„«»]|AND|OR|NOT')
_OPERATORS = re.compile(
    r"""[()"“”„«»]|(?<!\S)(?:(?:AND|OR|NOT)(?!\S)|[-+]\w|(?i:title|source|category|after|before):)"""
)
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")


def read(text: object, syntax: object) -> Node:
    """With `syntax` False the text is plain words; with "lenient", only if it is malformed."""
    query = fields.prose("query", text, MAX_LENGTH)
    if syntax is not True and syntax is not False and syntax != "lenient":
        raise FieldError("syntax", 'expected True, False or "lenient"')
    if not (syntax and _SIGNS.search(query) and _OPERATORS.search(query)):  # the first is only quicker
        return Words(query)
    try:
        return _node(_parse(query), query, "")
    except QueryError:
        if syntax is True:
            raise
        return Words(query)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="sequence", parser="lalr", lexer="basic")


def _parse(query: str) -> "Tree[Token]":
    from lark import UnexpectedCharacters, UnexpectedToken

    parser = _parser().parse_interactive(query.translate(_QUOTES))
    opened: list[Token] = []
    last, operators = None, 0
    try:
        for token in parser.iter_parse():
            if token.type == "OPEN":
                opened.append(token)
                if len(opened) > MAX_NESTING:
                    raise _fault(query, token, f"brackets are nested deeper than the limit of {MAX_NESTING}")
            elif token.type == "CLOSE":
                if not opened:
                    raise _fault(query, token, "this bracket was never opened")
                opened.pop()
            operators += token.type not in ("WORD", "CLOSE")
            if operators > MAX_OPERATORS:
                raise _fault(query, token, f"there are more operators and phrases than the limit of {MAX_OPERATORS}")
            last = token
        tree: Tree[Token] = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedCharacters as error:
        raise QueryError(query, error.pos_in_stream or 0, "this quotation mark is never closed") from None
    except UnexpectedToken as error:
        if error.token.type != "$END":
            raise _fault(query, error.token, f"a word or a phrase is missing before {error.token}") from None
        if last and last.type not in ("WORD", "PHRASE", "OPEN", "CLOSE"):
            raise _fault(query, last, f"a word or a phrase is missing after {last}") from None
        raise _fault(query, opened[-1], "this bracket is never closed") from None
    return tree


def _node(tree: "Tree[Token]", query: str, field: str) -> Node:
    """`field` is the one that this part of the query stands under."""
    tokens: list[Token] = [child for child in tree.children if isinstance(child, str)]
    parts: list[Tree[Token]] = [child for child in tree.children if not isinstance(child, str)]
    match tree.data:
        case "word" | "phrase":
            return _leaf(tokens[0], query, field)
        case "group":
            return _node(parts[0], query, field)
        case "any" | "all":
            return (Or if tree.data == "any" else And)(tuple(_node(part, query, field) for part in parts))
        case "prefixed":
            (prefix,) = tokens
            operand = _node(parts[0], query, prefix[:-1].lower() if prefix.type == "FIELD" else field)
            if prefix not in ("NOT", "-"):
                return operand
            return operand.operand if isinstance(operand, Not) else Not(operand, strict=prefix == "-")
    words = [part for part in parts if part.data == "word"]
    nodes = [_node(part, query, field) for part in parts if part.data != "word"]
    if words and field in ("", "title"):
        nodes.insert(0, Words(" ".join(str(word.children[0]) for word in words), field == "title"))
    elif words:  # as in source:(wire courier)
        values = tuple(_node(word, query, field) for word in words)
        nodes.insert(0, Or(values) if values[1:] else values[0])
    return nodes[0] if len(nodes) == 1 else And(tuple(nodes))


def _leaf(token: "Token", query: str, field: str) -> Node:
    text = token.strip('"')
    if field in ("", "title"):
        if len(text) > MAX_PHRASE and (length := len(words_of(text))) > MAX_PHRASE:
            raise _fault(query, token, f"a phrase of {length} words is over the limit of {MAX_PHRASE}")
        return Phrase(text, field == "title")
    if field in ("source", "category"):
        return Label(field, text)
    try:
        if date := _DATE.fullmatch(text):
            year, month, day = map(int, date.groups("1"))
            return Period(field, text, datetime(year, month, day, tzinfo=UTC).timestamp())
        if time := fields.moment(field, text):
            return Period(field, text, time.timestamp())
    except ValueError:
        pass
    raise _fault(query, token, "this is not a date; write it like 2025-03-31")


def _fault(query: str, token: "Token", cause: str) -> QueryError:
    return QueryError(query, token.start_pos or 0, cause)
