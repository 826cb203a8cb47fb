"""Made-up news whose topics are known."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

THEMES = {
    "vote": "elections voters ballots candidates polling parliament campaign turnout coalition mandate",
    "flood": "flooding rivers rainfall evacuated sandbags levee villages boats rescuers storm",
    "bank": "banks inflation lending mortgages currency bonds deposits interest savings treasury",
    "match": "cricket wickets batting bowlers innings umpire stadium captain boundary spinner",
    "space": "rockets orbit satellites astronauts launchpad lunar telescope capsule booster gravity",
}


@pytest.fixture
def write():
    """write("vote", 8, day=2): eight articles on that theme, dated 2 March 2025. "vote+bank" mixes two."""
    chance, numbers = random.Random(0), count()

    def articles(themes, how_many, day=1, **fields):
        words = [word for theme in themes.split("+") for word in THEMES[theme].split()]
        weights = [1 / (1 + place % 10) for place in range(len(words))]

        def sentence():
            return "The " + " and ".join(chance.choices(words, weights, k=6))

        return [
            {
                "id": f"{themes}-{number}",
                "title": sentence(),
                "text": " ".join(f"{sentence()} of {chance.randrange(10**6)}." for _ in range(8)),
                "published": datetime(2025, 3, day, 10, tzinfo=UTC) + timedelta(seconds=number),
                "language": "en",
                **fields,
            }
            for _, number in zip(range(how_many), numbers, strict=False)
        ]

    return articles


@pytest.fixture
def theme_of():
    """The one theme that has all these words."""
    return lambda words: next(name for name, own in THEMES.items() if set(words) <= set(own.split()))
