"""Commands on what readers like."""

import typer

commands = typer.Typer()
