"""The bundled sample: a fictional week of news, dated relative to now."""

import tomllib
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import msgspec

from novinka.engine import Engine
from novinka.model import Article, Pick, Quote

READER, FIRST_READ = "demo", "bridge-closed-wire"
FOLLOWED = 4  # stories, in the web reader's demo


class Comparison(msgspec.Struct):
    read: Article
    similar: list[Pick]
    novinka: list[Pick]
    catch_up: list[Quote]


def sample_articles(now: datetime) -> list[Article]:
    """Oldest first. The correction is a second article with an earlier one's id."""
    sample = tomllib.loads(files(__package__).joinpath("sample.toml").read_text(encoding="utf-8"))
    entries = sorted(sample["article"], key=lambda entry: -entry["hours_ago"])
    first_texts = {entry["id"]: entry.get("text") for entry in reversed(entries)}
    articles = []
    for entry in entries:
        text = entry.get("text") or first_texts[entry["copy_of"]]
        articles.append(
            Article(
                id=entry["id"],
                title=entry["title"],
                text="\n\n".join(filter(None, (text.strip(), sample["footers"].get(entry["source"])))),
                source=entry["source"],
                published=now - timedelta(hours=entry["hours_ago"]),
                category=entry["category"],
                language="en",
            )
        )
    return articles


def load_sample(engine: Engine) -> None:
    """Add the sample, and a reader who has read the first report of its lead story."""
    engine.add_articles(sample_articles(datetime.now(UTC).replace(microsecond=0)))
    engine.record([{"reader": READER, "type": "click", "article": FIRST_READ}])
    engine.maintain()


def furnish(engine: Engine) -> str:
    """Add the sample, and an owner who has read a few first reports. Returns the token of their one-time link."""
    articles = sample_articles(datetime.now(UTC).replace(microsecond=0))
    engine.add_articles(articles)
    owner = engine.add_account(READER, None)
    firsts = [story.articles[0] for story in engine.stories(limit=FOLLOWED, days=None)]
    engine.record_as(owner, [{"type": "click", "article": id} for id in dict.fromkeys([FIRST_READ, *firsts])])
    engine.maintain()
    return str(engine.issue_pass(owner.name, "link").token)


def compare(engine: Engine, limit: int = 4) -> Comparison:
    return Comparison(
        read=engine.article(FIRST_READ),
        similar=engine.read_next(FIRST_READ, reader=READER, limit=limit, method="more-like-this"),
        novinka=engine.read_next(FIRST_READ, reader=READER, limit=limit),
        catch_up=engine.catch_up(FIRST_READ, reader=READER, words=100),
    )
