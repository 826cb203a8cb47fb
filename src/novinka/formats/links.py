"""The addresses that articles have, and link to."""

import re
from urllib.parse import urljoin, urlsplit

_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk|at|ns)_(?:source|medium|campaign|term|content|id|name|cid|kwd|mchannel|linkname|fee|custom\d)"
    r"|utm_[^=]*|(?:fb|g|d|ms|y|tw|tt)cl(?:k)?id|[gw]braid|mc_[ce]id|igshid|_hs(?:enc|mi)|mkt_tok|_ga|_gl"
    r"|ocid|ncid|cmpid|xtor|wt[._]mc(?:_id)?|oly_(?:anon|enc)_id|vero_id)(?:=|$)",
    re.IGNORECASE,
)
_SCHEME_AND_WWW = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)


def resolved(base: str, link: str) -> str:
    """Empty if it is no address at all."""
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def untracked(url: str) -> str:
    """Without the parameters that only say where a click came from. The rest is left as it was spelt."""
    address, hash, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return path + (kept and f"?{kept}") + ("" if _TRACKING.match(fragment) else hash + fragment)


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
