"""`dicestation teach`: the commands that teach the station a user's own pieces."""

import typer

from station.cli.teach_dice import dice
from station.cli.teach_sphere import sphere

teach = typer.Typer(no_args_is_help=True, help="Teach the station your own dice or spheres.")
teach.command()(dice)
teach.command()(sphere)
