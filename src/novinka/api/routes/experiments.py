"""Live experiments, and judges' choices."""

from typing import Annotated, Any

import msgspec
from litestar.params import QueryParameter

from novinka.api.call import Call
from novinka.api.endpoint import Items, endpoint, schema_of
from novinka.evaluation import experiments as live
from novinka.evaluation.judging import agreement
from novinka.model.experiment import CALLS, DESIGNS, OUTCOMES, Experiment

Name = Annotated[str, QueryParameter(description="An experiment's name.")]


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    methods: list[str]
    on: str = "next"
    design: str = "ab"
    shares: list[float] = []
    goal: str = "click_through"


_PLAN = schema_of(Plan) | {"examples": [{"name": "novelty", "methods": ["more-like-this", "auto"]}]}
for field, choices in (("on", CALLS), ("design", DESIGNS), ("goal", OUTCOMES)):
    _PLAN["properties"][field]["enum"] = list(choices)


@endpoint("POST", "/v1/experiments", body=_PLAN)
async def start_experiment(request: Call) -> Experiment:
    """Start an experiment

    The first method is the control. Requests to `/v1/next` or `/v1/recommend` that have a reader and no `method` are
    then served by it, and their answers have a `list` id to send with impressions and clicks.
    """
    plan = msgspec.structs.asdict(await request.parsed(Plan))
    experiment = await request.service.slow(request.engine.start_experiment, **plan)
    request.service.announce_keys()
    return experiment


@endpoint("GET", "/v1/experiments")
async def experiments(request: Call) -> Items[Experiment]:
    """Every experiment, the newest first"""
    return Items(await request.service.slow(request.engine.experiments))


@endpoint("POST", "/v1/experiments/stop")
async def stop_experiment(request: Call, name: Name) -> Experiment:
    """Stop an experiment

    It cannot be started again. Its report stays.
    """
    experiment = await request.service.slow(request.engine.stop_experiment, name)
    request.service.announce_keys()
    return experiment


@endpoint("DELETE", "/v1/experiments", status=204)
async def remove_experiment(request: Call, name: Name) -> None:
    """Remove an experiment that has stopped, with its served lists"""
    await request.service.slow(request.engine.remove_experiment, name)
    request.service.announce_keys()


@endpoint("GET", "/v1/experiments/report")
async def experiment_report(request: Call, name: Name) -> dict[str, Any]:
    """An experiment's report

    A `summary`, the `sample_ratio_p`, and `arms` whose `outcomes` each have a `mean` and, against the control, a
    `difference`, `lift` and `finding`. What the data cannot tell is null. This reads every event in the log.
    """
    return msgspec.structs.asdict(await request.service.slow(live.report_on, request.engine, name))


@endpoint("GET", "/v1/judgments")
async def judgments(request: Call) -> dict[str, Any]:
    """Each method's agreement with judges' choices

    For each of the `questions`. What the data cannot tell is null.
    """
    return msgspec.structs.asdict(await request.service.slow(lambda: agreement(request.engine.judgments())))
