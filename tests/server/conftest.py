from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from servers import serving

from novinka import Engine
from novinka.demo import sample_articles


@pytest.fixture(scope="package")
def shared(tmp_path_factory, site):
    """One server on the sample for the tests that leave it running, with `.engine` beside it and a secret `.key`."""
    folder = tmp_path_factory.mktemp("shared")
    (folder / "settings.toml").write_text('allow_hosts = "127.0.0.1"')
    with Engine.open(folder / "news.db") as engine:
        articles = sample_articles(datetime.now(UTC).replace(microsecond=0))
        for article in articles:
            article.url = f"{site.url}/{article.id}?utm_source=rss"
        engine.add_articles(articles)
        key = engine.create_key().token
        with serving(folder / "news.db", folder, config=folder / "settings.toml") as server, server.client(key) as api:
            yield SimpleNamespace(server=server, url=server.url, api=api, key=key, engine=engine, db=folder / "news.db")
