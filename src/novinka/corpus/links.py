"""Which docs are at which address, so that a page can find its own article."""

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import xxhash

from novinka.arrays import Column, Columns, Names
from novinka.model.urls import untracked


class Links(Columns):
    def __init__(self) -> None:
        self.pages = Names()  # digests, which are shorter than addresses
        self.newest = Column(np.int32, fill=-1, mutable=True)  # per page
        self.earlier = Column(np.int32)  # per doc: the one before it on the same page, or -1

    def add(self, urls: Sequence[str]) -> None:
        first, pages = len(self.earlier), self.pages.add_all(list(map(_page, urls)))
        self.newest.pad(len(self.pages))
        newest, earlier = self.newest.array, self.earlier.grow(len(urls))
        for i, page in enumerate(pages.tolist()):
            earlier[i], newest[page] = newest[page], first + i

    def docs_at(self, url: str) -> Iterator[int]:
        """Oldest first. Those at the bare path come last, since a link may bring parameters that we do not know."""
        for page in filter(None, dict.fromkeys((_page(url), _page(url.partition("?")[0])))):
            number, docs = self.pages.find(page), []
            doc = int(self.newest.array[number]) if number >= 0 else -1
            while doc >= 0:
                docs.append(doc)
                doc = int(self.earlier.array[doc])
            yield from reversed(docs)


def _page(url: str) -> str:
    """The same for addresses that differ in scheme, `www.`, escapes, a trailing slash, a fragment or tracking."""
    try:
        parts = urlsplit(untracked(url))
        host = (parts.hostname or "").removeprefix("www.")
        host = host if host.isascii() else host.encode("idna").decode()
        port = parts.port if ":" in parts.netloc and parts.port not in (80, 443) else None
    except ValueError:
        return ""
    query = sorted(parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")) if parts.query else []
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    return host and xxhash.xxh3_64_hexdigest(ascii((host, port, path, query)).encode())
