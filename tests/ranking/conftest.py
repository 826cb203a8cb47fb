import pytest

from novinka import Engine

FIRE = "A fire at the Lindholm grain terminal killed 12 workers on Monday. The harbour was closed to shipping."
ARREST = "Police arrested the owner of the Lindholm grain terminal over the fire. He is accused of forging permits."
WHEAT = "Wheat prices jumped after the fire at the Lindholm grain terminal. Bakers warned of dearer bread."
ARTICLES = {
    "fire": ("herald", FIRE),
    "fire-copy": ("courier", FIRE),
    "arrest": ("herald", ARREST),
    "arrest-copy": ("courier", ARREST),
    "wheat": ("Ledger", WHEAT),
    "chess": ("herald", "A schoolgirl won the national chess final with a rook sacrifice."),
}


@pytest.fixture
def texts():
    return {name: text for name, (_, text) in ARTICLES.items()}


@pytest.fixture
def engine():
    with Engine.open(":memory:") as engine:
        engine.add_articles(
            {"id": name, "source": source, "text": text, "published": f"2024-03-04T{hour:02}:00:00Z"}
            for hour, (name, (source, text)) in enumerate(ARTICLES.items())
        )
        yield engine
