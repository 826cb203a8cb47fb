"""Commands on topics and storylines."""

import typer

commands = typer.Typer()
