"""One outlet's text."""

from datetime import datetime
from typing import Any

import msgspec
import xxhash

from novinka.errors import InputError
from novinka.model import fields

MAX_TITLE = 10_000
MAX_TEXT = 2_000_000
MAX_HTML = 4_000_000
MAX_URL = 10_000


class Article(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """Any field may be left out: an id or some content is enough. Sending an id again revises the article."""

    id: str = ""
    title: str = ""
    text: str = ""
    html: str = ""  # for display. It is sanitised as it is stored, and gives the text if there is none
    url: str = ""
    source: str = ""
    published: datetime | None = None
    category: str = ""
    language: str = ""
    embargo: datetime | None = None  # not shown before this time
    expires: datetime | None = None  # not shown from this time on
    metadata: dict[str, Any] = {}  # kept and exported, never ranked on

    @classmethod
    def checked(cls, given: object) -> "Article":
        """A clean article with an id, from a mapping or an Article. Raises InputError."""
        row = fields.to_row(given) if isinstance(given, Article) else fields.as_mapping(given)
        get = row.get
        article = cls(
            id=fields.name("id", get("id")),
            title=fields.prose("title", get("title", ""), MAX_TITLE),
            text=fields.prose("text", get("text", ""), MAX_TEXT),
            html=fields.prose("html", get("html", ""), MAX_HTML),
            url=fields.prose("url", get("url", ""), MAX_URL).strip(),
            source=fields.name("source", get("source")),
            published=fields.moment("published", get("published")),
            category=fields.name("category", get("category")),
            language=fields.name("language", get("language")),
            embargo=fields.moment("embargo", get("embargo")),
            expires=fields.moment("expires", get("expires")),
            metadata=fields.metadata(row, ARTICLE_FIELDS),
        )
        article.id = article.id or article._implied_id()
        return article

    def _implied_id(self) -> str:
        if not (self.url or self.title.strip() or self.text.strip() or self.html.strip()):
            raise InputError("an article needs an id, a url, a title or a text")
        if self.url and len(self.url) <= fields.MAX_NAME and self.url.isprintable():
            return self.url
        content = (self.url, self.title, self.text or self.html, self.source, self.published)
        return xxhash.xxh3_64_hexdigest(msgspec.json.encode(content))


ARTICLE_FIELDS = frozenset(Article.__struct_fields__) - {"metadata"}
