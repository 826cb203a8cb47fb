"""Keeping experiments, their served lists, and judgments. evaluation/ serves them, and reports on them."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from novinka.engine.calls.core import Core, clock
from novinka.errors import FieldError, NotFoundError
from novinka.model import fields
from novinka.model.experiment import Experiment, Judgment, ServedList
from novinka.ranking.methods import METHODS
from novinka.store import experiments as tables


class Experimenting(Core):
    def start_experiment(
        self,
        name: str,
        methods: Sequence[str],
        *,
        on: str = "next",
        design: str = "ab",
        shares: Sequence[float] = (),
        goal: str = "click_through",
        at: datetime | None = None,
    ) -> Experiment:
        """The first method is the control. One experiment at a time may run `on` each of "next" and "recommend"."""
        planned = Experiment.checked(name, methods, design, shares, goal, on)
        for method in planned.methods:
            if method not in METHODS[on]:
                choices = ", ".join(METHODS[on])
                raise FieldError("methods", f"{method!r:.60} is not for an experiment on {on}, which takes {choices}")
        experiment = replace(planned, started=fields.from_microseconds(clock(at)))
        with self._replica.log.database.writing() as connection:
            for other in tables.read(connection):
                if other.name == experiment.name:
                    raise FieldError("name", f"there is already an experiment {other.name!r}; choose another name")
                if other.on == on and not other.stopped:
                    raise FieldError("on", f"{other.name!r} is running on {on}; stop it first")
            tables.put(connection, experiment)
        return experiment

    def stop_experiment(self, name: str, *, at: datetime | None = None) -> Experiment:
        """For good. Stopping it again changes nothing."""
        with self._replica.log.database.writing() as connection:
            experiment = _named(tables.read(connection), name)
            experiment = replace(experiment, stopped=experiment.stopped or fields.from_microseconds(clock(at)))
            tables.put(connection, experiment)
        return experiment

    def remove_experiment(self, name: str) -> None:
        """Delete one that has stopped, with its served lists. Readers' events stay."""
        with self._replica.log.database.writing() as connection:
            experiment = _named(tables.read(connection), name)
            if not experiment.stopped:
                raise FieldError("name", f"{experiment.name!r} is still running; stop it first")
            tables.remove(connection, experiment.name)

    def experiments(self, *, running: bool = False) -> list[Experiment]:
        """The newest first."""
        with self._replica.log.database.reading() as connection:
            return tables.read(connection, running=running)

    def experiment(self, name: str) -> Experiment:
        return _named(self.experiments(), name)

    def keep_lists(self, served: Sequence[ServedList]) -> None:
        """Store lists that running experiments have served, in one commit."""
        with self._replica.log.database.writing() as connection:
            tables.add_lists(connection, served)

    def served_lists(self, since: datetime | None = None, until: datetime | None = None) -> list[ServedList]:
        """Those of every experiment, oldest first."""
        with self._replica.log.database.reading() as connection:
            return tables.read_lists(connection, since, until)

    def keep_judgment(self, judgment: Judgment) -> None:
        with self._replica.log.database.writing() as connection:
            tables.put_judgment(connection, judgment)

    def judgments(self, reader: str | None = None) -> list[Judgment]:
        with self._replica.log.database.reading() as connection:
            return tables.read_judgments(connection, reader)


def _named(experiments: list[Experiment], name: str) -> Experiment:
    name = fields.name("name", name)
    for experiment in experiments:
        if experiment.name == name:
            return experiment
    raise NotFoundError(f"there is no experiment {name!r:.200}; `novinka experiments list` shows their names")
