"""The addresses that articles have, and link to."""

import re
from urllib.parse import urljoin, urlsplit

from novinka.model.urls import untracked

_SCHEME_AND_WWW = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)


def resolved(base: str, link: str) -> str:
    """Empty if it is no address at all."""
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def web_link(base: str, link: str) -> str:
    """An absolute, untracked http(s) address, or nothing."""
    url = resolved(base, link) if link.strip() else ""
    return untracked(url) if _SCHEME_AND_WWW.match(url) else ""


def link_key(url: str) -> str:
    """One form for the spellings of an address."""
    host, _, rest = _SCHEME_AND_WWW.sub("", untracked(url)).partition("/")
    return f"{host.lower()}/{rest}".rstrip("/") if _SCHEME_AND_WWW.match(url) else url


def site_of(url: str) -> str:
    """The host, less a prefix that only names one of the site's own services."""
    return re.sub(r"^(?:www|feeds?|rss)\.(?=.*\.)", "", urlsplit(resolved("http:", url)).hostname or "")
