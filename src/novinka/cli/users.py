"""Commands on the accounts of the web reader and of reader apps."""

import typer

commands = typer.Typer()
