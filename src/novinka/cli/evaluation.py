"""Commands that measure what works."""

import typer

commands = typer.Typer()
