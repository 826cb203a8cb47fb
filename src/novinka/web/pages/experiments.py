"""Experiments for an owner, judging for anyone with an account, and what a page tells of an experiment's list."""

from contextlib import suppress

from novinka.api.limits import MAX_DWELL
from novinka.errors import FieldError, NotFoundError
from novinka.evaluation import experiments as live
from novinka.evaluation import judging
from novinka.model.experiment import QUESTIONS
from novinka.ranking.methods import METHODS
from novinka.reports import experiments as findings
from novinka.web.body import body
from novinka.web.route import route
from novinka.web.visit import Answer, Visit

PLACES = 4  # for methods, in the form


@route("GET", "/experiments", who="owner")
def experiments(visit: Visit, error: str = "") -> Answer:
    engine = visit.service.engine
    on = visit.get("on") if visit.get("on") in METHODS else "next"
    return visit.page(
        "experiments.html",
        experiments=engine.experiments(),
        judged=findings.of_judgments(judging.agreement(engine.judgments())),
        on=on,
        methods=METHODS[on],
        places=PLACES,
        goals=[(goal, words.name) for goal, words in findings.OUTCOMES.items()],
        error=error,
    )


@route("GET", "/experiment", who="owner")
def experiment(visit: Visit, error: str = "") -> Answer:
    report = live.report_on(visit.service.engine, visit.get("name"))
    return visit.page("experiment.html", experiment=report.experiment, found=findings.of_report(report), error=error)


@route("POST", "/start-experiment", who="owner", back=experiments)
def start_experiment(visit: Visit) -> Answer:
    methods = [method for place in range(PLACES) if (method := visit.get(f"method{place}"))]
    visit.service.engine.start_experiment(
        visit.get("name"), methods, on=visit.get("on"), design=visit.get("design"), goal=visit.get("goal")
    )
    return visit.go("experiments")


@route("POST", "/stop-experiment", who="owner", back=experiments)
def stop_experiment(visit: Visit) -> Answer:
    return visit.go("experiment", name=visit.service.engine.stop_experiment(visit.get("name")).name)


@route("POST", "/remove-experiment", who="owner", back=experiment)
def remove_experiment(visit: Visit) -> Answer:
    if not visit.get("sure"):
        raise FieldError("remove", "tick the box to confirm")
    visit.service.engine.remove_experiment(visit.get("name"))
    return visit.go("experiments")


@route("GET", "/judge")
def judge(visit: Visit, error: str = "") -> Answer:
    engine, images = visit.engine, visit.account.preferences.remote_images
    pair = judging.next_pair(engine, visit.reader)
    articles = [(article, body(article, (), images=images)) for article in map(engine.article, pair or ())]
    return visit.page("judge.html", articles=articles, done=len(engine.judgments(visit.reader)), error=error)


@route("POST", "/judgment", back=judge)
def judgment(visit: Visit) -> Answer:
    pair = judging.Pair(*map(visit.get, judging.Pair._fields))
    judging.record(visit.engine, visit.reader, pair, {question: visit.get(question) for question in QUESTIONS})
    return visit.go("judge")


@route("POST", "/offered")
def offered(visit: Visit) -> Answer:
    """Cards of a served list that came into view, or how long an article was read.

    A read is dated when it began, so that it undoes no mark and hides no correction made since.
    """
    if shown := visit.get("shown").splitlines():
        event = {"type": "impression", "shown": shown, "list": visit.get("list")}
    else:
        told = {name: visit.get(name) for name in ("article", "time", "list")}
        event = {"type": "click", **told, "dwell": str(min(visit.number("dwell"), int(MAX_DWELL)))}
    with suppress(NotFoundError):  # it was withdrawn while it was on screen
        visit.record(event)
    return visit.nothing()
