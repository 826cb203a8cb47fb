"""An editor's calls: rules, filters, and erasing a reader."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from novinka.engine import facts
from novinka.engine.calls.core import Core
from novinka.errors import FieldError, NotFoundError
from novinka.model import Rule, fields
from novinka.model.rules import MAX_HOURS, positive
from novinka.store import experiments
from novinka.text import language_code


class Editing(Core):
    def set_rule(self, rule: Rule | Mapping[str, Any]) -> Rule:
        """Add a rule, or replace the one with its id. It holds from the next call on, for later articles too."""
        rule = Rule.checked(rule)
        if rule.language and not language_code(rule.language):  # the rule would never hold, and nobody would know
            raise FieldError("language", f"{rule.language!r:.60} is unknown; give a two-letter code such as de")
        self._replica.publish([facts.rule_fact(rule.id, rule)])
        return rule

    def remove_rule(self, id: str) -> None:
        if all(rule.id != id for rule in self.rules()):
            raise NotFoundError(f"there is no rule {id!r:.200}")
        self._replica.publish([facts.rule_fact(id, None)])

    def rules(self) -> list[Rule]:
        with self._replica.lock:
            return list(self._replica.current().gate.rules.values())

    def take_down(self, article: str) -> Rule:
        """Withdraw an article. Sending it again does not bring it back; removing the rule does."""
        return self.set_rule({"action": "takedown", "article": article})

    def within(
        self,
        *,
        sources: Iterable[str] = (),
        categories: Iterable[str] = (),
        languages: Iterable[str] = (),
        max_age: float | None = None,
    ) -> Self:
        """This engine, offering and quoting only the articles that match. `max_age` is in hours."""
        return self._narrowed(
            sources=_names("sources", sources),
            categories=_names("categories", categories),
            languages=_names("languages", languages),
            max_age=positive("max_age", max_age, MAX_HOURS),
        )

    def erase(self, reader: str, *, wait: bool = True) -> int:
        """Delete a reader's events, and return how many there were. No answer uses their history from now on.

        Their part in totals, such as an article's clicks, and their traces in memory and checkpoints go when the state
        is rebuilt: now, or without `wait` at the next `maintain`. Fitted models name no reader, and are kept.
        """
        reader = fields.name("reader", reader)
        with self._replica.publishing() as writer:
            others = experiments.forget(writer.connection, reader)
            count = writer.delete(facts.EVENT, reader)
            if count or others:  # the tombstone is also what has the files scrubbed
                writer.append([facts.erasure_fact(reader)])
        if wait:
            self._replica.purge()
        else:
            self._replica.log.database.scrub()
        return count


def _names(field: str, values: Iterable[str]) -> tuple[str, ...]:
    return tuple(fields.name(field, value) for value in ([values] if isinstance(values, str) else values))
