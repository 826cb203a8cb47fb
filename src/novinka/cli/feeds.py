"""Commands on the feeds that are followed."""

import typer

commands = typer.Typer()
