"""Anyone's HTML, made safe to show, and its plain text."""

import re
from collections import Counter
from html import escape, unescape

import nh3

from novinka.errors import FieldError
from novinka.formats import limits
from novinka.formats.links import resolved
from novinka.model import Article, fields
from novinka.model.article import MAX_HTML, MAX_TEXT
from novinka.model.urls import untracked

_BLOCKS = "p|div|h[1-6]|blockquote|pre|[uod]l|li|d[td]|table|caption|tr|figure|figcaption|hr|details|summary|section"
_INLINE = "a|abbr|b|bdi|br|cite|code|del|em|i|img|ins|kbd|mark|q|r[pt]|ruby|s|small|strong|su[bp]|u"
_TAGS = {
    tag
    for tag in nh3.ALLOWED_TAGS | {"section", "tfoot"}
    if re.fullmatch(f"{_BLOCKS}|{_INLINE}|t(?:[dh]|head|body|foot)|article|header|footer|aside|center", tag)
}
_ATTRIBUTES = {
    "*": {"dir"},
    "a": {"href", "title"},
    "abbr": {"title"},
    "img": {"src", "alt", "title", "width", "height"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_DROPPED_WHOLE = {"script", "style", "title", "template", "iframe", "svg", "select", "textarea", "button", "noscript"}

_IMAGE = re.compile(r"<img\b[^<>]*>", re.IGNORECASE)
_PIXEL = re.compile(
    r"""[\s"';](?:width|height)\s*+[=:]\s*+["']?[01](?:px)?["'\s;/>] | display:\s*none | visibility:\s*hidden
    | //(?:feeds\.feedburner\.com/~|feedproxy\.google\.com/~|(?:pixel|stats)\.(?:wp|wordpress|quantserve)\.com/
      |medium\.com/_/stat|[\w.]{0,30}(?:doubleclick\.net|google-analytics\.com|feedsportal\.com)/
      |feeds\.feedblitz\.com/~/i/|blogger\.googleusercontent\.com/tracker/|www\.facebook\.com/tr\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_ANY_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
_SELF_ENDING = frozenset({"br", "hr", "img", "p", "li", "td", "th", "tr", "input", "meta", "source", "wbr", "path"})
# These two are for the sanitiser's output, where every attribute has double quotes.
_CLEAN_TAG = re.compile(r'</?(\w+)(?: [\w-]+="[^"]*")*>')
_BREAK = re.compile(f"{_BLOCKS}|article|header|footer|aside|center")
_MAX_PASSES = 8


def with_clean_html(article: Article) -> Article:
    """The same article, with its HTML sanitised, and a text from that if it had none."""
    if article.html:
        article.html = sanitised(article.html, article.url)
        article.text = article.text or fields.prose("text", text_of(article.html), MAX_TEXT)
    return article


def sanitised(html: str, base: str = "") -> str:
    """With no scripts, styles, frames, forms or trackers, and with absolute links. A second pass changes nothing."""

    def address(tag: str, attribute: str, value: str) -> str | None:
        return untracked(value) if attribute in ("href", "src") else value

    def absolute(link: str) -> str | None:
        url = resolved(base, link)
        return untracked(url) if url.startswith(("http://", "https://")) else None

    _check_depth(fields.prose("html", html, MAX_HTML))
    cleaner = nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags=_DROPPED_WHOLE,
        attributes=_ATTRIBUTES,
        attribute_filter=address,
        url_schemes={"http", "https", "mailto"},
        url_relative=absolute,
        link_rel="noopener noreferrer nofollow",
    )
    # Taking a tag out can change how the rest parses, so go on until nothing moves.
    for _ in range(_MAX_PASSES):
        before, html = html, cleaner.clean(_IMAGE.sub(_unless_pixel, html)).strip()
        if html == before:
            break
        fields.prose("html", html, MAX_HTML)
    return html


def text_of(clean_html: str) -> str:
    """The words of sanitised HTML, with an empty line between paragraphs."""
    lines = unescape(_CLEAN_TAG.sub(_gap, " ".join(clean_html.split()))).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in lines)).strip()


def html_of(text: str) -> str:
    """Plain text as paragraphs."""
    paragraphs = filter(None, map(str.strip, re.split(r"\n[ \t\r]*\n", text)))
    return "".join(f"<p>{escape(paragraph, quote=False)}</p>" for paragraph in paragraphs).replace("\n", "<br>")


def _gap(tag: re.Match[str]) -> str:
    return "\n\n" if _BREAK.fullmatch(tag[1]) else {"br": "\n", "td": " ", "th": " "}.get(tag[1], "")


def _unless_pixel(image: re.Match[str]) -> str:
    return "" if _PIXEL.search(image[0]) or "src" not in image[0].lower() else image[0]


def _check_depth(html: str) -> None:
    """An HTML parser's time grows with the square of the depth."""
    if html.count("<") <= limits.MAX_HTML_DEPTH:
        return
    opened, depth, tags = Counter[str](), 0, 0
    for closing, name in _ANY_TAG.findall(html.lower()):
        # A closing tag may close nothing, as in a comment. Only the number of tags is a sure bound on the depth.
        if (tags := tags + (not closing)) > limits.MAX_HTML_TAGS:
            raise FieldError("html", f"has more elements than the limit of {limits.MAX_HTML_TAGS:,}")
        if name not in _SELF_ENDING:
            step = -min(opened[name], 1) if closing else 1
            opened[name] += step
            depth += step
            if depth > limits.MAX_HTML_DEPTH:
                raise FieldError("html", f"is nested deeper than the limit of {limits.MAX_HTML_DEPTH:,} elements")
