"""Commands that run the server and manage its keys."""

import typer

commands = typer.Typer()
