"""Making and revoking private Atom feeds. The profile page lists them."""

from novinka.web.pages.profile import profile
from novinka.web.route import route
from novinka.web.visit import Answer, Visit


@route("POST", "/add-private-feed", back=profile)
def add_private_feed(visit: Visit) -> Answer:
    kind, _, subject = visit.get("feed").partition(":")
    feed = visit.engine.add_private_feed(visit.account.name, kind, subject)
    scheme = "https" if visit.site.cookie(visit.headers, "").secure else "http"
    site = visit.site.url or f"{scheme}://{visit.headers['host']}"
    return visit.page("private_feed.html", feed=feed, url=f"{site}/atom/{feed.token}")


@route("POST", "/revoke-private-feed", back=profile)
def revoke_private_feed(visit: Visit) -> Answer:
    visit.engine.revoke_pass(visit.account.name, visit.get("id"))
    return visit.go("profile#private-feeds")
