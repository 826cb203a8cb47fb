"""The whole application on the bundled sample, called in this process."""

from datetime import UTC, datetime

import httpx
import pytest
from servers import in_process

from novinka import Engine
from novinka.demo import sample_articles
from novinka.settings import Settings


@pytest.fixture
def settings():
    return Settings()


@pytest.fixture
def engine(tmp_path):
    with Engine.open(tmp_path / "news.db") as engine:
        articles = sample_articles(datetime.now(UTC).replace(microsecond=0))
        for article in articles:
            article.url = f"https://news.example/{article.id}"
        engine.add_articles(articles)
        yield engine


@pytest.fixture
def connect(engine, settings):
    """Makes a client with a key (or None) and these headers."""
    with in_process(engine, settings) as transport:

        def client(token, **headers):
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            return httpx.Client(transport=transport, base_url="http://novinka.test", headers=headers)

        yield client


@pytest.fixture
def api(engine, connect):
    """A client with a secret key."""
    return connect(engine.create_key().token)


@pytest.fixture
def new_visitor(engine, connect):
    """Makes a client as a page of https://news.example has it: a publishable key, and the token of its `.reader`."""
    key = engine.create_key(origins=["https://news.example"])

    def make():
        client = connect(key.token, Origin="https://news.example")
        issued = client.post("/v1/visitors").json()
        client.headers["Novinka-Visitor"], client.reader = issued["token"], issued["reader"]
        return client

    return make


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()
