"""An item's HTML: what is new in it, the article, and who else reports it."""

from functools import lru_cache
from html import escape

from novinka.formats.markup import html_of
from novinka.model.inbox import InboxItem, Outlet

_HEADINGS = {
    "revision": "Changed since you read it",
    "reading": "New to you",
    "reports": "New since earlier reports",
}


def body_of(item: InboxItem) -> str:
    html = item.article.html or html_of(item.article.text)
    if item.news:
        sentences = "".join(f"<li>{escape(sentence, quote=False)}</li>" for sentence in item.news)
        html = f"<p><strong>{_HEADINGS[item.news_since]}:</strong></p><ul>{sentences}</ul><hr>{html}"
    if item.outlets:
        html += f"<hr><p>Also reported by {', '.join(map(_outlet, item.outlets))}</p>"
    return html


def followable(url: object) -> str:
    """The address if it is a web page's, or else nothing. An imported article's can be anything."""
    return url if isinstance(url, str) and url[:8].lower().startswith(("http://", "https://")) else ""


@lru_cache(4096)  # each is named by every other report of its story
def _outlet(outlet: Outlet) -> str:
    name = escape(outlet.source, quote=False)
    return f'<a href="{escape(outlet.url)}" rel="noopener noreferrer">{name}</a>' if followable(outlet.url) else name
