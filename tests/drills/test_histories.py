"""After any history, two engines that lived through it answer as a third does that has only the log."""

import shutil
from datetime import timedelta

import pytest
from drills.harness import NOW, SAMPLE, answers, rebuilt
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from novinka import Engine

POOL = {article.id: article for article in sorted(SAMPLE, key=lambda article: article.published)[-60:]}
READERS = ["ana", "ben", "eva"]
ON_ARTICLE = ["click", "click", "read", "unread", "star", "unstar", "dismiss", "not_a_repeat", "not_same_story"]

either = st.sampled_from([0, 1])
readers = st.sampled_from(READERS)
ids = st.sampled_from(list(POOL))  # an event or a rule may come before its article
times = st.integers(0, 3000).map(lambda minutes: NOW - timedelta(minutes=minutes))
days = st.sampled_from([0.2, 0.5, 1, 2, 1000])
acts = st.one_of(
    st.fixed_dictionaries({"type": st.sampled_from(ON_ARTICLE), "article": ids}),
    st.fixed_dictionaries({"type": st.just("click"), "article": ids, "dwell": st.integers(0, 90)}),
    st.fixed_dictionaries({"type": st.just("catch_up"), "article": ids}),
    st.fixed_dictionaries({"shown": st.lists(ids, min_size=1, max_size=5)}),
    st.fixed_dictionaries({"type": st.just("row"), "row": st.just("top"), "scrolled": st.booleans()}),
    st.fixed_dictionaries({"type": st.sampled_from(["mute", "unmute"]), "source": ids.map(lambda id: POOL[id].source)}),
)


class Histories(RuleBasedStateMachine):
    def __init__(self, target):
        super().__init__()
        self.target, self.engines = target, [Engine.open(target), Engine.open(target)]
        self.texts, self.events = {}, {}  # what the store should hold
        self.unpurged = set()  # the engines whose totals may still count what was deleted
        self.pruned, self.steps = set(), 0

    @initialize(count=st.integers(0, len(POOL)))
    def stock(self, count):
        self.add(0, list(POOL)[:count])

    @rule(which=either, articles=st.lists(ids, max_size=12, unique=True))
    def add(self, which, articles):
        self.engines[which].add_articles([POOL[id] for id in articles])
        self.expect(which, {id: POOL[id].text for id in articles})

    @rule(which=either, old=ids, new=ids, time=times)
    def revise(self, which, old, new, time):
        text = f"{POOL[old].text[:200]} {POOL[new].text}"
        self.engines[which].add_articles([{"id": old, "title": POOL[new].title, "text": text, "published": time}])
        self.expect(which, {old: text})

    def expect(self, which, texts):
        stored, _ = self.contents(self.engines[which])  # an article that was pruned need not come back
        self.texts |= {id: text for id, text in texts.items() if id not in self.pruned or id in stored}

    @rule(which=either, article=ids, action=st.sampled_from(["takedown", "takedown", "block", "pin"]))
    def set_rule(self, which, article, action):
        self.engines[which].set_rule({"action": action, "article": article})

    @rule(which=either)
    def remove_rule(self, which):
        for found in self.engines[which].rules()[:1]:
            self.engines[which].remove_rule(found.id)

    @rule(which=either, given=st.lists(st.tuples(readers, acts, times), min_size=1, max_size=20), twice=st.booleans())
    def record(self, which, given, twice):
        self.steps += 1
        events = [
            act | {"reader": reader, "time": time, "id": f"{self.steps}-{n}"}
            for n, (reader, act, time) in enumerate(given)
        ]
        assert self.engines[which].record(events).new == len(events)
        assert not (twice and self.engines[1 - which].record(events).new)
        self.events |= {event["id"]: event["reader"] for event in events}

    @rule(which=either, reader=readers, wait=st.booleans())
    def erase(self, which, reader, wait):
        theirs = [id for id, whose in self.events.items() if whose == reader]
        assert self.engines[which].erase(reader, wait=wait) == len(theirs)
        for id in theirs:
            del self.events[id]
            self.unpurged = {0, 1}
        if wait:
            self.unpurged.discard(which)
        for engine in self.engines:  # at once, even where the totals have yet to be rebuilt
            assert not list(engine.history(reader))
            assert engine.marks(reader, self.texts, at=NOW) == engine.marks("a stranger", self.texts, at=NOW)

    @rule(which=either, articles=days, events=days)
    def prune(self, which, articles, events):
        engine = self.engines[which]
        starred = {id for reader in READERS for id in engine.marks(reader, self.texts, at=NOW).starred}
        pruned = engine.prune(keep_articles=articles, keep_events=events, at=NOW)
        texts, kept = self.contents(engine)
        assert starred <= texts.keys()
        assert texts.items() <= self.texts.items()
        assert kept.items() <= self.events.items()
        assert (pruned.articles, pruned.events) == (len(self.texts) - len(texts), len(self.events) - len(kept))
        self.pruned |= self.texts.keys() - texts.keys()
        self.texts, self.events, self.unpurged = texts, kept, {1 - which}

    @rule(which=either)
    def maintain(self, which):
        self.engines[which].maintain(at=NOW)
        self.unpurged.discard(which)

    @rule(which=either)
    def save(self, which):
        self.engines[which]._replica.checkpoint(0)

    @rule(which=either, how=st.sampled_from(["cleanly", "after a crash", "without the index"]))
    def restart(self, which, how):
        database = self.engines[which]._replica.log.database
        (self.engines[which] if how == "cleanly" else database).close()
        if how == "without the index":
            shutil.rmtree(database.index_folder, ignore_errors=True)
        self.engines[which] = Engine.open(self.target)
        if self.unpurged:  # it may start from the other's checkpoint
            self.unpurged.add(which)

    @rule(which=either, article=ids, reader=readers)
    def compare(self, which, article, reader):
        engine = self.engines[which]
        if which in self.unpurged:
            self.maintain(which)
        found = answers(engine, article, reader)
        with rebuilt(self.target) as fresh:
            assert found == answers(fresh, article, reader)
        assert self.contents(engine) == (self.texts, self.events)

    def contents(self, engine):
        texts = {article.id: article.text for article in engine.export_articles()}
        return texts, {event.id: event.reader for event in engine.export_events()}

    def teardown(self):
        try:
            for which, reader in enumerate(READERS):
                self.compare(which % 2, next(iter(self.texts), "none"), reader)
        finally:
            for engine in self.engines:
                engine.close()


@pytest.mark.usefixtures("in_miniature")
def test_answers_follow_from_the_log(new_target, size):
    def machine():
        runs.append(new_target())
        return Histories(runs[-1])

    runs = []
    effort = settings(max_examples=size(4, 100), stateful_step_count=size(25, 40), phases=[Phase.generate])
    run_state_machine_as_test(machine, settings=effort)
    print(f"\n{len(runs)} histories")
