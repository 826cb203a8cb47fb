import io

import pytest

from novinka.formats import read_articles, read_events


def _reading(read):
    def from_content(content, **options):
        return list(read(io.BytesIO(content.encode() if isinstance(content, str) else content), **options))

    return from_content


@pytest.fixture(scope="session")
def articles():
    return _reading(read_articles)


@pytest.fixture(scope="session")
def events():
    return _reading(read_events)
