"""The front page, in a terminal."""

import typer

commands = typer.Typer()
