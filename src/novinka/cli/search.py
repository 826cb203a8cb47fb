"""The search command."""

import typer

commands = typer.Typer()
