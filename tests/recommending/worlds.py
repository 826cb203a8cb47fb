"""Simulated sites that show lists of articles, with no text. To write one as files:

python tests/recommending/worlds.py WORLD FOLDER
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

START = datetime(2025, 3, 1, tzinfo=UTC)


class World(NamedTuple):
    readers: int = 2_000
    days: int = 14
    lists: int = 3_000  # a day
    articles: int = 120  # a day
    life: float = 8  # hours for which an article is shown and wanted, typically
    appeal: float = 0.9  # how much articles differ
    editing: float = 0.6  # how well the editors know which are good
    taste: float = 0.5  # how much readers differ
    fatigue: float = 0.5  # per showing; below 0, seeing it again persuades
    position: float = 0.0  # how much the top of a list is favoured
    idle: float = 0.0  # the share of lists with no click
    elsewhere: float = 0.7  # clicks per list that come from no list
    promoted: float = 0.25  # the share of a list given to old articles that few want
    categories: bool = False


WORLDS = {
    "tabloid": World(),
    "tiny": World(days=4, lists=1_000),
    "weekly": World(life=72, articles=25, position=0.5, idle=0.5, elsewhere=0.2, promoted=0, fatigue=0.3),
    "tribes": World(taste=1.3, appeal=0.5, editing=0, categories=True, promoted=0.1),
    "persuasion": World(fatigue=-0.4, editing=1, elsewhere=0, promoted=0.1),
}


def simulate(world: World, seed: int = 0) -> tuple[list[dict], list[dict], list[dict]]:
    """Articles; clicks; and lists, each with what was `shown` and `clicked`. All in time order."""
    rng, count = np.random.default_rng(seed), world.articles * (world.days + 3)
    born = np.sort(rng.uniform(-72, 24 * world.days, count))
    life, kind = world.life * rng.lognormal(0, 0.6, count), rng.integers(0, 8, count)
    appeal = rng.normal(0, world.appeal, count)
    billing = world.editing * appeal + rng.normal(0, 0.8, count)
    pushed = rng.random(count) < 0.05
    tastes, activity = rng.normal(0, world.taste, (world.readers, 8)), rng.lognormal(0, 1, world.readers)
    visits = world.days * world.lists // 2
    who, hours = rng.choice(world.readers, visits, p=activity / activity.sum()), rng.uniform(0, 24 * world.days, visits)
    pages = [(h + page / 30, r) for h, r in zip(hours, who, strict=True) for page in range(rng.geometric(0.5))]
    seen, opened, clicks, lists = defaultdict(Counter), defaultdict(set), [], []

    def stamp(hour):
        return f"{START + timedelta(hours=hour):%Y-%m-%dT%H:%M:%SZ}"

    def choose(reader, among, hour, utility):
        utility = utility + appeal[among] + tastes[reader, kind[among]] - np.log1p((hour - born[among]) / life[among])
        utility += [-3 * (a in opened[reader]) - world.fatigue * min(seen[reader][a], 3) for a in among]
        article = among[(utility + rng.gumbel(size=len(among))).argmax()]
        opened[reader].add(article)
        clicks.append({"reader": f"r{reader}", "type": "click", "article": f"a{article}", "time": stamp(hour)})
        return article

    for hour, reader in sorted(pages):
        live = np.arange(born.searchsorted(hour - 24 * 10), born.searchsorted(hour))
        front = np.exp(billing[live] - (hour - born[live]) / life[live])
        weight = (1 - world.promoted) * front / front.sum() + world.promoted * pushed[live] / max(pushed[live].sum(), 1)
        shown = live[(-np.log(weight + 1e-30) - rng.gumbel(size=len(live))).argsort()[: 4 + rng.geometric(1 / 8)]]
        clicked = []
        if rng.random() >= world.idle:
            clicked = [f"a{choose(reader, shown, hour, -world.position * np.log1p(np.arange(len(shown))))}"]
        seen[reader].update(shown.tolist())
        ids = [f"a{article}" for article in shown]
        lists.append({"reader": f"r{reader}", "time": stamp(hour), "shown": ids, "clicked": clicked})
        if rng.random() < world.elsewhere:
            choose(rng.choice(who), live[-100:], hour, np.log(front[-100:] + 1e-30) / 2)
    articles = [{"id": f"a{a}"} | ({"category": f"c{kind[a]}"} if world.categories else {}) for a in range(count)]
    return articles, clicks, lists


if __name__ == "__main__":
    articles, clicks, lists = simulate(WORLDS[sys.argv[1]])
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    judged = [entry for entry in lists if entry["clicked"]]  # a list with no click has no AUC
    for name, rows in (("articles", articles), ("events", clicks), ("impressions", judged)):
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
