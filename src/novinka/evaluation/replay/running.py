"""The replay itself. It runs on engines of its own, in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from datetime import datetime
from itertools import groupby, starmap
from random import Random
from typing import Any, NamedTuple, get_args

from novinka import metrics
from novinka.engine import Engine
from novinka.errors import InputError, UnknownChoiceError
from novinka.evaluation.replay.results import Answers, Replay, tabulate
from novinka.evaluation.replay.timeline import Feeder, Timeline
from novinka.evaluation.replay.trials import Task, Trial, answer, is_sampled, may_fit, trials, with_baselines
from novinka.model import Article, Event, fields
from novinka.model.fields import MAX_COUNT, from_microseconds, microseconds

USUAL_TRIALS, LEAST_READERS = 5_000, 200  # what sampling aims at, and what it keeps
TESTED_SHARE = 0.2  # the end of the log that is tested

Progress = Callable[[float], object]


class _Script(NamedTuple):
    """All that a pass over the log needs, wherever it runs."""

    catalog: list[Article]
    timeline: Timeline
    trials: list[Trial]
    limit: int
    by_date: bool


class _Pass(NamedTuple):
    """Only the answers depend on the methods."""

    tested: list[tuple[Trial, bool]]  # with whether the reader had clicked before
    arrived: set[str]
    answers: dict[str, Answers]


def replay(
    articles: Iterable[Article | Mapping[str, Any]],
    events: Iterable[Event | Mapping[str, Any]],
    methods: Sequence[str] = ("auto",),
    *,
    measures: Sequence[str] = (),
    task: Task | None = None,
    since: datetime | str | None = None,
    every: int | None = None,
    limit: int = 10,
    by_date: bool = True,
    executor: Executor | None = None,
    progress: Progress = lambda share: None,
) -> Replay:
    """Test `methods` and the baselines from `since` on, for one reader in `every`. See docs/evaluation.md.

    An `executor` runs each method as a task of its own, with the same results.
    """
    methods, start = with_baselines(methods), fields.moment("since", since)
    chosen = list(map(metrics.measure, measures))
    if task not in (None, *get_args(Task)):
        raise UnknownChoiceError("task", task, get_args(Task))
    fields.count("limit", limit, least=1)
    if every is not None:
        fields.count("every", every, 10**9, least=1)
    catalog, timeline = list(map(Article.checked, articles)), Timeline(events)
    task, start, found = _plan(timeline, task, start)
    every = every or 1 + min(len(found) // USUAL_TRIALS, max(len({t.reader for t in found}) // LEAST_READERS - 1, 0))
    found = [trial for trial in found if is_sampled(trial.reader, every)]

    script = _Script(catalog, timeline, found, limit, by_date)
    passes = _on(executor, script, methods, progress) if executor else _here(script, methods, progress)
    tested, arrived, _ = passes[0]
    answers = {method: done.answers[method] for method in methods for done in passes if method in done.answers}
    if not tested or not arrived & {id for trial, _ in tested for id in trial.clicked}:
        cause = "the articles lack the ids that were clicked" if found else f"sampling one reader in {every} left none"
        raise InputError(f"nothing to test: {cause}")
    usual = ["AUC", "RR", "nDCG@5", "nDCG@10"] if task == "lists" else [f"{m}@{limit}" for m in ("HR", "RR", "nDCG")]
    groups = tabulate(tested, answers, chosen or list(map(metrics.measure, usual)), arrived)
    return Replay(task, start, tested[-1][0].time, every, limit, len(timeline), timeline.untimed, groups)


def _here(script: _Script, methods: list[str], progress: Progress) -> list[_Pass]:
    """Methods share an engine, which is then fed once. Those that may write to it have another."""
    groups = [list(group) for _, group in groupby(sorted(methods, key=may_fit), may_fit)]

    def run(done: int, group: list[str]) -> _Pass:
        return _run(script, group, lambda share: progress((done + share) / len(groups)))

    return list(starmap(run, enumerate(groups)))


def _on(executor: Executor, script: _Script, methods: list[str], progress: Progress) -> list[_Pass]:
    passes = []
    for done in as_completed([executor.submit(_run, script, [method]) for method in methods]):
        passes.append(done.result())
        progress(len(passes) / len(methods))
    return passes


def _run(script: _Script, methods: list[str], progress: Progress = lambda share: None) -> _Pass:
    catalog, timeline, found, limit, by_date = script
    answers, tested, random = {method: Answers() for method in methods}, list[tuple[Trial, bool]](), Random(0)
    with Engine.open(":memory:") as engine:
        feeder = Feeder(engine, catalog, timeline, by_date)
        for number, trial in enumerate(found):
            for fed in feeder.hours(microseconds(trial.time)):
                progress((fed / len(timeline) + number / len(found)) / 2)
            feeder.advance(microseconds(trial.time), trial.shown)
            if trial.shown:  # shuffled, so that no method gains from the order in which they were shown
                shown = [id for id in trial.shown if id in feeder.arrived][:MAX_COUNT]
                trial = trial._replace(shown=random.sample(shown, len(shown)), clicked=set(trial.clicked) & set(shown))
                if not trial.clicked:
                    continue
            last_click = feeder.last_click.get(trial.reader)
            tested.append((trial, last_click is not None))
            for method in methods:
                answers[method].add(trial, answer(engine, method, trial, last_click, limit), limit)
            progress((timeline.before(microseconds(trial.time)) / len(timeline) + number / len(found)) / 2)
    return _Pass(tested, feeder.arrived, answers)


def _plan(timeline: Timeline, task: Task | None, since: datetime | None) -> tuple[Task, datetime, list[Trial]]:
    """Lists, where the log has any with clicks; otherwise clicks."""
    tasks: list[Task] = [task] if task else ["lists", "clicks"]
    for kind in tasks:
        if len(times := timeline.times_of("impression" if kind == "lists" else "click")):
            start = microseconds(since) if since else int(times[int(len(times) * (1 - TESTED_SHARE))])
            if found := trials(timeline, kind, start):
                return kind, from_microseconds(start), found
    wanted = "impressions with a click" if task == "lists" else "clicks with a time"
    span = f"; it ends at {from_microseconds(int(timeline.times[-1])):%Y-%m-%d %H:%M} UTC" if len(timeline) else ""
    raise InputError(
        f"nothing to test: the log has no {wanted}{f' from {since:%Y-%m-%d %H:%M} on' if since else ''}{span}"
    )
