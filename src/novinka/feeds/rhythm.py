"""When to fetch a feed again, and how. No I/O here: times are Unix seconds."""

from collections.abc import Mapping

from msgspec.structs import replace

from novinka.feeds.hosts import http_time
from novinka.model.feed import Listing, Poll

MINUTE, HOUR, DAY = 60, 3600, 86_400
SHORTEST, LONGEST = 5 * MINUTE, 6 * HOUR
UNDATED = HOUR
LONGEST_BACKOFF = 12 * HOUR
_RECENT = 10  # items


def conditions(poll: Poll, now: int) -> dict[str, str]:
    """The headers that let a server say "not modified". None are sent once a day, since some say so for ever."""
    headers = {"If-None-Match": poll.etag, "If-Modified-Since": poll.modified}
    return {name: value for name, value in headers.items() if value and now - poll.downloaded < DAY}


def interval(listing: Listing, now: int) -> int:
    """Half the usual time between the latest items, counting the silence since."""
    dated = (item.article.published for item in listing.items)
    ages = sorted(age for published in dated if published and (age := now - published.timestamp()) >= 0)[:_RECENT]
    usual = min((age / count for count, age in enumerate(ages, 1) if count >= min(3, len(ages))), default=2 * UNDATED)
    return int(min(max(usual / 2, SHORTEST), LONGEST))


def after_download(poll: Poll, headers: Mapping[str, str], digest: str, now: int) -> Poll:
    etag, modified = (_sendable(headers.get(name, "")) for name in ("ETag", "Last-Modified"))
    if (http_time(modified) or 0) > now + DAY:  # nothing will ever be newer, so this server's word is worthless
        etag = modified = ""
    return replace(poll, etag=etag, modified=modified, digest=digest, downloaded=now)


def after_success(poll: Poll, listing: Listing | None, now: int) -> Poll:
    """`listing` is None if the feed has not changed."""
    wait = interval(listing, now) if listing else min(max(poll.interval * 11 // 10, SHORTEST), LONGEST)
    left_out = "; ".join(f"left out {problem}" for problem in listing.problems[:3]) if listing else ""
    if not listing and poll.checked == poll.succeeded:  # the same items are still left out
        left_out = poll.error
    return replace(
        poll, interval=wait, due=now + _spread(wait, poll), checked=now, succeeded=now, failures=0, error=left_out
    )


def after_failure(poll: Poll, cause: str, now: int) -> Poll:
    wait = min(SHORTEST << min(poll.failures, 16), LONGEST_BACKOFF)
    return replace(poll, due=now + _spread(wait, poll), checked=now, failures=poll.failures + 1, error=cause)


def after_pause(poll: Poll, cause: str, until: int, now: int) -> Poll:
    return replace(poll, due=until, checked=max(now, poll.succeeded + 1), error=cause)


def _spread(wait: int, poll: Poll) -> int:
    """Up to a tenth sooner, so that feeds which were imported together drift apart."""
    return wait - wait * (poll.id * 37 % 100) // 1000


def _sendable(header: str) -> str:
    return header if header.isascii() and header.isprintable() and len(header) < 1000 else ""
