"""Bytes from the web as text, and XML mended so that it parses."""

import re
from html.entities import html5
from html.parser import HTMLParser

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DECLARED = re.compile(rb"<\?xml[^>]{0,100}encoding|<meta[^>]{0,200}charset", re.IGNORECASE)
_REFERENCE = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(#\d{1,8};|#x[\da-fA-F]{1,8};|\w{1,32};)?", re.S
)
_PROLOG = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z][\w.-]*+:)?([A-Za-z][\w.-]*+)", re.S)
_NO_CHARACTER = re.compile(r"&#\d{100,};?")  # Python refuses to convert thousands of digits
_BEFORE_ROOT = frozenset({"br", "b"})  # of the warnings that PHP prints above a document


class TagReader(HTMLParser):
    """An HTMLParser that no input makes raise."""

    def feed(self, data: str) -> None:
        super().feed(_NO_CHARACTER.sub("\ufffd", data))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        try:
            return super().parse_marked_section(i, report)
        except AssertionError:  # how it rejects one such as <![x
            return self.parse_bogus_comment(i, report)


def decoded(body: bytes, charset: str = "") -> str:
    """`charset` is the server's word for the encoding. The bytes, and then the document's own word, count for more."""
    text = body.decode("utf-8-sig", "replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    if good >= 4 * bad and b"\0" not in body[:4] and b"\x1b$B" not in body:  # nothing else passes for UTF-8
        return text
    import chardet
    from chardet.registry import lookup_encoding

    told = None if _DECLARED.search(body, 0, 2000) or b"\0" in body[:4] else lookup_encoding(charset)
    return body.decode(told or chardet.detect(body)["encoding"] or "utf-8", "replace")


def root_of(xml: str) -> tuple[str, int]:
    """The first element's name, in lower case and with no prefix, and where it starts."""
    for tag in _PROLOG.finditer(xml):
        if tag[2] and tag[2] not in _BEFORE_ROOT:
            return tag[2].lower(), tag.start()
    return "", 0


def mended(xml: str) -> str:
    """From the root element on, so with no entity declared, and with no bare ampersand or control character."""
    return _REFERENCE.sub(_reference, _CONTROL.sub("", xml[root_of(xml)[1] :]))


def _reference(found: re.Match[str]) -> str:
    name = found[1] or ""
    if found[0].startswith("<"):
        return found[0]
    if name.startswith("#"):
        code = int(name[2:-1], 16) if name[1] == "x" else int(name[1:-1])
        return found[0] if code <= 0x10FFFF and not _CONTROL.match(chr(code)) else ""
    return "".join(f"&#{ord(letter)};" for letter in html5[name]) if name in html5 else f"&amp;{name}"
