"""Commands on the accounts of the web reader and of reader apps."""

import sys
from typing import Annotated

import typer

from novinka.cli.context import AsJson, opened, settings
from novinka.errors import InputError

commands = typer.Typer()
users = typer.Typer(help="Manage the accounts of the web reader and of reader apps.", no_args_is_help=True)
commands.add_typer(users, name="users")

FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not sys.stdin.isatty():
        raise InputError("there is no terminal to ask for the password on; pipe it in, with --password-stdin")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@users.command()
def add(
    context: typer.Context,
    name: str,
    from_stdin: FromStdin = False,
    owner: Annotated[bool, typer.Option("--owner", help="May manage accounts and keys. The first always may.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make an account."""
    from novinka.cli.output import report

    password = _password(from_stdin)
    with opened(context, create=True) as engine:
        account = engine.add_account(name, password, owner=owner)
    report(account, f"Added {account.name}{', an owner' if account.is_owner else ''}.", as_json)


@users.command("list")
def list_users(context: typer.Context, as_json: AsJson = False) -> None:
    """List the accounts, oldest first."""
    from novinka.cli.output import print_json, show_line, when

    with opened(context) as engine:
        accounts = engine.accounts()
    if as_json:
        return print_json(accounts)
    for account in accounts:
        role = "owner" if account.is_owner else "reader"
        show_line(f"{account.name} · {role} · made {when(account.created)} · reads as {account.reader}")
    if not accounts:
        show_line("No accounts yet: `novinka users add NAME` makes one.")
    return None


@users.command()
def password(context: typer.Context, name: str, from_stdin: FromStdin = False) -> None:
    """Set an account's password, and sign its browsers out."""
    with opened(context) as engine:
        engine.set_password(engine.account(name).name, _password(from_stdin))


@users.command()
def link(context: typer.Context, name: str) -> None:
    """Print a link that signs an account in. It works once, within a day."""
    from novinka.web.site import Site

    chosen = settings(context)
    site, host = Site(chosen), f"[{chosen.host}]" if ":" in chosen.host else chosen.host
    with opened(context) as engine:
        print(site.link(str(engine.issue_pass(name, "link").token), f"http://{host}:{chosen.port}"))


@users.command()
def app_password(
    context: typer.Context, name: str, label: Annotated[str, typer.Option(help="Which app it is for.")] = ""
) -> None:
    """Make a password for a reader app, and print it. It is shown only this once."""
    with opened(context) as engine:
        print(engine.issue_pass(name, "app", label).token)


@users.command()
def remove(
    context: typer.Context, name: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete an account, with its subscriptions and history."""
    with opened(context) as engine:
        account = engine.account(name)
        if yes or typer.confirm(f"Delete {account.name} and all that they have read?", abort=True, err=True):
            engine.remove_account(name)
