"""The address rule as a pure function, and the door against servers on loopback."""

import gzip
import socket
from base64 import b64encode

import pytest

from novinka import InputError
from novinka.feeds import FetchError
from novinka.feeds.addresses import AddressRule
from novinka.feeds.door import Limits

POST = {"title": "Hello", "link": "/hello"}
PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1
    64:ff9b:1::1 2002:a00:1:: 2001::1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_are_refused(address):
    assert not AddressRule().allows("news.example", address)


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_public_addresses_are_allowed(address):
    assert AddressRule().allows("news.example", address)


def test_listed_hosts_and_ranges_are_allowed_and_no_others():
    rule = AddressRule("NAS.home, 10.0.0.0/8,[fd00::1]")
    assert rule.allows("nas.home.", "192.168.1.2")
    assert rule.allows("any.example", "::ffff:10.9.9.9")
    assert rule.allows("any.example", "fd00::1")
    assert not rule.allows("nas.home.example", "192.168.1.2")
    assert not rule.allows("any.example", "fd00::2")
    with pytest.raises(InputError, match=r"NOVINKA_ALLOW_HOSTS.*scheme or port"):
        AddressRule("http://nas.home:8080")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_local_feed_is_refused_until_it_is_listed(site, follower, host):
    url = site.feed("/rss", POST).replace("127.0.0.1", host)
    follower.options["allow_hosts"] = ""
    with pytest.raises(FetchError, match="NOVINKA_ALLOW_HOSTS"):
        follower.add(url)
    assert site.requests == []
    follower.options["allow_hosts"] = "127.0.0.0/8"
    assert follower.add(url).articles == 1


def test_every_hop_advertised_feed_and_page_is_checked(site, new_site, follower):
    unlisted = new_site()
    inner = unlisted.feed("/rss", POST)
    follower.options["allow_hosts"] = "localhost"
    site.url = site.url.replace("127.0.0.1", "localhost")
    page = f'<html><link rel="alternate" type="application/rss+xml" href="{inner}">'
    for url in site.serve("/hop", status=302, Location=inner), site.serve("/", page):
        with pytest.raises(FetchError, match="NOVINKA_ALLOW_HOSTS"):
            follower.add(url)
    assert follower.add(site.feed("/rss", POST | {"link": inner}), full_text=True).articles == 1
    assert unlisted.requests == []


def test_only_http_is_spoken(site, follower, tmp_path):
    (file := tmp_path / "feed.xml").write_text(site.rss(POST))
    for url in file.as_uri(), site.serve("/hop", status=302, Location=file.as_uri()):
        with pytest.raises(InputError, match="not an http or https address"):
            follower.add(url)
    with pytest.raises(FetchError, match="not a feed"):
        follower.add(site.serve("/path", str(file)))


def test_redirects_and_unpacked_size_are_limited(site, follower):
    follower.options["limits"] = Limits(size=100_000)
    with pytest.raises(FetchError, match="limit of 5 times"):
        follower.add(site.serve("/loop", status=302, Location="/loop"))
    assert len(site.requests) == 6
    with pytest.raises(FetchError, match="limit of 100,000 bytes"):
        follower.add(site.serve("/big", gzip.compress(b" " * 5_000_000), Content_Encoding="gzip"))
    assert (
        follower.add(site.serve("/rss", gzip.compress(site.rss(POST).encode()), Content_Encoding="gzip")).articles == 1
    )


def test_a_login_goes_to_its_own_host_only_and_into_no_article(site, new_site, follower):
    other = new_site()
    site.serve("/rss", status=302, Location=site.serve("/next", status=302, Location=other.feed("/rss")))
    site.feed("/own", POST)
    for path in "/rss", "/own":
        follower.add(site.url.replace("//", "//ana:secret@") + path)
    assert {headers["Authorization"] for _, headers in site.requests} == {f"Basic {b64encode(b'ana:secret').decode()}"}
    assert [headers["Authorization"] for _, headers in other.requests] == [None]
    assert [article.url for article in follower.articles] == [f"{site.url}/hello"]


def test_a_closed_port_is_named(follower):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(FetchError, match="refused the connection"):
            follower.add(f"http://127.0.0.1:{unheard.getsockname()[1]}/rss")
