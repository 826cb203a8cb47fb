"""Commands for live experiments and judging."""

from typing import Annotated, Literal

import typer

from novinka.cli.context import AsJson, opened

commands = typer.Typer()
experiments = typer.Typer(help="Compare methods on real readers.", no_args_is_help=True)
commands.add_typer(experiments, name="experiments")

Name = Annotated[str, typer.Argument(metavar="NAME")]


@experiments.command()
def start(
    context: typer.Context,
    name: Name,
    methods: Annotated[list[str], typer.Argument(metavar="METHOD...", help="Two or more, the control first.")],
    on: Annotated[Literal["next", "recommend"], typer.Option(help="The requests that it serves.")] = "next",
    design: Annotated[
        Literal["ab", "team-draft", "thesis"], typer.Option(help="One method for each reader, or all in each list.")
    ] = "ab",
    share: Annotated[list[float] | None, typer.Option(help="For ab: once for each method. Default: equal.")] = None,
    goal: Annotated[
        Literal["click_through", "long_reads", "r_score", "visits", "time_spent"],
        typer.Option(help="The outcome that decides."),
    ] = "click_through",
    as_json: AsJson = False,
) -> None:
    """Start an experiment. A server then uses it for requests that have a reader and name no method."""
    from novinka.cli.output import print_json, show_line

    with opened(context) as engine:
        started = engine.start_experiment(name, methods, on=on, design=design, shares=share or (), goal=goal)
    print_json(started) if as_json else show_line(f"Started {started.name}, with {methods[0]} as the control.")


@experiments.command()
def stop(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    """Stop an experiment for good. Its report stays."""
    from novinka.cli.output import print_json, show_line

    with opened(context) as engine:
        stopped = engine.stop_experiment(name)
    print_json(stopped) if as_json else show_line(f"Stopped {stopped.name}.")


@experiments.command("list")
def list_experiments(context: typer.Context, as_json: AsJson = False) -> None:
    """List the experiments, the newest first."""
    from novinka.cli.output import print_json, show_line, when

    with opened(context) as engine:
        found = engine.experiments()
    if as_json:
        return print_json(found)
    for each in found:
        span = " to ".join(when(time) for time in (each.started, each.stopped) if time)
        show_line(f"{each.name} ({'stopped' if each.stopped else 'running'})", style="bold")
        show_line(f"{', '.join(each.methods)} · {each.design} on {each.on} · goal {each.goal} · from {span}", 2)
    return None if found else show_line("No experiments yet: `novinka experiments start` makes one.")


@experiments.command()
def report(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    """Say how each method is doing. It may be asked as often as you like."""
    from novinka.cli.evaluation import show_findings
    from novinka.cli.output import counting, print_json
    from novinka.evaluation.experiments import report_on
    from novinka.reports.experiments import of_report

    with opened(context) as engine, counting("Reading lists and events"):
        found = report_on(engine, name)
    print_json(found) if as_json else show_findings(of_report(found))


@experiments.command()
def remove(context: typer.Context, name: Name) -> None:
    """Delete an experiment that has stopped, with its served lists."""
    with opened(context) as engine:
        engine.remove_experiment(name)


@commands.command()
def judgments(context: typer.Context, as_json: AsJson = False) -> None:
    """Say how often each method agrees with the choices made on the judging page."""
    from novinka.cli.evaluation import show_findings
    from novinka.cli.output import print_json
    from novinka.evaluation.judging import agreement
    from novinka.reports.experiments import of_judgments

    with opened(context) as engine:
        found = agreement(engine.judgments())
    print_json(found) if as_json else show_findings(of_judgments(found))
