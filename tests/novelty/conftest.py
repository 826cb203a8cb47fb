import pytest

from novinka import Engine

REPORT = """A fire at the Lindholm grain terminal killed 12 workers and injured 19 others on Monday night.

Harbour master Ingrid Solberg said the sprinklers in the eastern silo had failed an inspection in March.

Police will not reopen the coast road until engineers have examined the cracked loading crane.

Wheat prices rose sharply at the regional exchange after traders learned of the damage.

Ingrid Solberg blamed Tomas Varga for the long delay in replacing the pumps."""


@pytest.fixture
def report():
    return REPORT


@pytest.fixture
def engine():
    """With the report as "first", and one unrelated article."""
    with Engine.open(":memory:") as engine:
        chess = "A schoolgirl won the national chess final with a rook sacrifice. Her coach wept."
        engine.add_articles(
            [
                {"id": "first", "title": "Grain terminal fire kills 12", "text": REPORT, "source": "herald"},
                {"id": "chess", "title": "Schoolgirl takes chess crown", "text": chess, "source": "herald"},
            ]
        )
        yield engine
