"""Commands that run the server and manage its keys."""

from typing import Annotated

import typer

from novinka.cli.context import AsJson, opened, settings

commands = typer.Typer()
keys = typer.Typer(help="Make, list and revoke keys to the HTTP API.", no_args_is_help=True)
commands.add_typer(keys, name="keys")


@commands.command()
def serve(
    context: typer.Context,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1, which only this machine can reach.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000. With 0, any that is free.")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes that answer requests. Default: 1.")] = None,
    access_log: Annotated[bool, typer.Option("--access-log", help="Log every request.")] = False,
) -> None:
    """Serve the web reader and the HTTP API, and poll the feeds."""
    chosen = settings(context, host=host, port=port, workers=workers, access_log=access_log or None)
    from novinka.server.run import serve

    serve(chosen)


@keys.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Option(help="A note of what it is for.")] = "",
    origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Make a publishable key, for the pages of this site. May be repeated."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a key, and print it. A secret key may do everything, and is shown only this once."""
    from novinka.cli.output import print_json

    with opened(context, create=True) as engine:
        key = engine.create_key(name, origins=origin or ())
    if as_json:
        print_json(key)
    else:
        print(key.token)


@keys.command("list")
def list_keys(context: typer.Context, as_json: AsJson = False) -> None:
    """List the keys, oldest first."""
    from novinka.cli.output import print_json, show_line, when

    with opened(context) as engine:
        found = engine.keys()
    if as_json:
        return print_json(found)
    for key in found:
        state = f"revoked {when(key.revoked)}" if key.revoked else f"made {when(key.created)}"
        show_line(" · ".join(filter(None, (key.id, key.kind, key.name, state))), style="dim" if key.revoked else "")
        if key.token and not key.revoked:
            show_line(f"{key.token} for {', '.join(key.origins)}", 4)
    if not found:
        show_line("No keys yet: `novinka keys create` makes one.")
    return None


@keys.command()
def revoke(context: typer.Context, id: Annotated[str, typer.Argument(help="Its id, or the key itself.")]) -> None:
    """Revoke a key. A running server refuses it within a second."""
    with opened(context) as engine:
        engine.revoke_key(id)
