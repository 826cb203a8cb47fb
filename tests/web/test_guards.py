"""Who may see and do what."""

import re

import pytest
from servers import eventually

from novinka.demo import FIRST_READ
from novinka.web.router import routes


def sign_in(http, name, password, headers=None, **form):
    csrf = re.search(r'name="csrf" value="(\w+)"', http.get("/sign-in", headers=headers).text)[1]
    return http.post("/sign-in", data={"csrf": csrf, "name": name, "password": password, **form}, headers=headers)


def test_every_route_needs_an_account_a_token_and_its_rank(paper, ana):
    assert {route.path for route in routes() if route.who == "anyone"} == {"/welcome", "/sign-in"}
    with paper.server.client() as stranger:
        for route in routes():
            if route.who != "anyone":
                assert stranger.request(route.method, route.path).headers["location"].startswith("sign-in"), route.path
            if route.method == "POST":
                assert ana.http.post(route.path, data={"csrf": "0" * 64}).status_code == 403, route.path
            if route.who == "owner":
                assert (ana.post if route.method == "POST" else ana.get)(route.path).status_code == 403, route.path


def test_another_site_can_neither_post_nor_mark_an_article_read(ana):
    ana.http.headers["Sec-Fetch-Site"] = "same-site"
    assert ana.post("/mark", star=FIRST_READ).status_code == 403
    assert ana.get("/article", id=FIRST_READ).status_code == 200
    ana.http.headers.update({"Sec-Fetch-Site": "same-origin", "Sec-Purpose": "prefetch"})
    assert ana.get("/story", of=FIRST_READ).status_code == 200
    assert list(ana.engine.history(ana.reader)) == []


@pytest.mark.parametrize(
    ("host", "status"), [("news.example", 200), ("localhost:81", 200), ("[::1]", 200), ("other.example", 421)]
)
def test_only_our_own_names_are_answered(paper, host, status):
    with paper.server.client(Host=host) as http:
        assert http.get("/sign-in").status_code == status


def test_signing_in_and_out(paper, person):
    ana = person("correct horse")
    with paper.server.client() as http:
        assert http.get("/latest?unread=1").headers["location"] == "sign-in?next=latest%3Funread%3D1"
        assert "name or the password is wrong" in sign_in(http, ana.name, "wrong horse").text
        before = http.cookies["novinka"]
        answer = sign_in(http, ana.name.upper(), "correct horse", next="latest?unread=1")
        assert answer.headers["location"] == "latest?unread=1"
        assert {"httponly", "samesite=lax"} <= set(answer.headers["set-cookie"].lower().split("; "))
        assert http.cookies["novinka"] != before
        for elsewhere in ("//other.example", "https://other.example", "/\\other.example", "javascript:x"):
            assert http.get("/sign-in", params={"next": elsewhere}).headers["location"] == "./"

        assert ana.post("/password", current="wrong", password="another horse").status_code == 400
        assert ana.post("/password", current="correct horse", password="another horse").status_code == 303
        assert (http.get("/latest").status_code, ana.get("/latest").status_code) == (303, 200)
    token = ana.http.cookies["novinka"]
    ana.post("/sign-out")
    assert paper.engine.find_pass(token, "session") is None


def test_guessing_is_throttled_by_the_address_behind_the_proxy(paper, person):
    ana = person("correct horse")
    with paper.server.client() as http:
        guesser = {"X-Forwarded-For": "192.0.2.1"}
        assert 429 in (sign_in(http, ana.name, "guess", guesser).status_code for _ in range(9))
        assert sign_in(http, ana.name, "correct horse", {"X-Forwarded-For": "192.0.2.2"}).status_code == 303


def test_behind_a_proxy_the_cookie_is_secure_and_every_link_is_relative(paper, ana):
    with paper.server.client(Host="news.example", X_Forwarded_Proto="https") as http:
        answer = http.get("/welcome", params={"token": ana.link()})
    assert answer.headers["location"] == "./"
    assert re.match("__Host-novinka=.*; Secure", answer.headers["set-cookie"])
    for path in ("/", "/profile", "/feeds", f"/article?id={FIRST_READ}"):
        assert re.findall(r'(?:href|src|action)="(?:/|http)[^"]*', ana.get(path).text) == []


def test_images_load_only_when_turned_on(ana, publish, site):
    feed = publish(
        "Pictures", [("A heron", f'<p>A heron stood in the weir.</p><img src="{site.url}/h.png" alt="Heron">')]
    )
    ana.follow(feed)
    [id] = [hit.id for hit in ana.engine.as_account(ana.account).search("heron weir") if hit.source == "Pictures"]
    off = ana.get("/article", id=id)
    assert "Image not loaded: Heron" in off.text
    assert "h.png" not in off.text
    assert not re.search(r"unsafe|http|\*", off.headers["content-security-policy"])
    ana.post("/preferences", remote_images="1")
    on = ana.get("/article", id=id)
    assert f'src="{site.url}/h.png"' in on.text
    assert on.headers["content-security-policy"].endswith("img-src 'self' https: http:")


def test_nothing_of_another_account_shows_on_any_page(paper, person, publish):
    """The private articles join a shared story, and are numerous enough to make a topic of their own."""
    ana, bob, shared = person(), person(owner=True), paper.engine.article("bridge-cause-wire")
    latest = paper.engine.article(paper.engine.story_of(shared.id).articles[-1])
    secret = "Xylophone engineers at the Kestrel Harbour Bridge secretly ordered 900 xylophone bolts from abroad."
    items = [
        (f"{latest.title} xylophone {n}", f"<p>{latest.text}</p><p>{secret} Xylophone {n}.</p>") for n in range(25)
    ]
    ana.follow(publish("Xylophone Weekly", items), folder="Xylophones")
    [feed] = paper.engine.feeds(owner=ana.name)
    private = paper.engine.search("xylophone")[0].id
    assert latest.id in paper.engine.story_of(private).articles
    ana.get("/article", id=private)
    ana.post("/mark", star=private)
    ana.post("/save-search", q="xylophone")
    ana.post("/mute", word="xylophonist")
    paper.engine.maintain()
    eventually(lambda: "xylophone" in ana.studied().lower())

    bob.get("/article", id=FIRST_READ)
    paths = [route.path for route in routes() if route.method == "GET" and route.path != "/export-dynamics"]
    paths += [f"/{page}={id}" for page in ("article?id", "story?of") for id in (shared.id, latest.id)]
    pages = [bob.get(path).text for path in [*paths, "/search?q=bridge+bolts", "/search?q=bolts+OR+xylo*"]]
    pages += [bob.studied(), bob.get("/export-dynamics").text]
    pages.append(bob.get("/").text)
    while cursor := re.search(r'data-cursor="([^"]+)"', pages[-1]):
        pages.append(bob.post("/rows", cursor=cursor[1]).text)
    assert [page[:300] for page in pages if "xylophon" in page.lower()] == []

    for path in (f"/article?id={private}", f"/story?of={private}", f"/feed?id={feed.id}", f"/latest?feed={feed.id}"):
        assert bob.get(path).status_code == 404
    assert bob.post("/mark", star=private).status_code == 404
    assert bob.post("/remove-feed", id=feed.id).status_code == 400
    assert paper.engine.feeds(owner=ana.name)


def test_an_owner_manages_accounts_and_keys(paper, person):
    owner = person(owner=True)
    assert "at least 8" in owner.post("/add-account", name="cyril", password="short").text
    assert owner.post("/add-account", name="cyril", password="long enough").status_code == 303
    owner.post("/reset-password", name="cyril", password="longer still")
    assert not paper.engine.sign_in("cyril", "longer still").is_owner
    assert owner.post("/remove-account", name=owner.name, sure="1").status_code == 400
    assert owner.post("/remove-account", name="cyril").status_code == 400
    owner.post("/remove-account", name="cyril", sure="1")
    assert "cyril" not in [account.name for account in paper.engine.accounts()]

    key = re.search(r"sk_novinka_\w+", owner.post("/add-key", label="Importer").text)[0]
    assert key not in owner.get("/accounts").text
    with paper.server.client(key) as api:
        assert api.get("/v1/stories").status_code == 200
        owner.post("/revoke-key", id=paper.engine.keys()[-1].id)
        eventually(lambda: api.get("/v1/stories").status_code == 401)


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Dest": "image"}, {"Accept": "image/avif,image/*,*/*;q=0.8"}])
def test_an_image_with_one_of_our_addresses_neither_reads_nor_signs_in(ana, person, headers):
    link = (bob := person()).link()
    ana.http.headers.update(headers)
    for path in (f"/article?id={FIRST_READ}", f"/story?of={FIRST_READ}", f"/welcome?token={link}"):
        assert "set-cookie" not in ana.get(path).headers
    assert list(ana.engine.history(ana.reader)) == []
    assert ana.engine.find_pass(link, "link").account == bob.name
