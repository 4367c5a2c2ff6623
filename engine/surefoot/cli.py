"""The `surefoot` command's arguments. Each command imports its work only when it runs, which keeps --help quick."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from .core.errors import SurefootError
from .core.version import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("Give a finite number.")
    return value


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"surefoot {VERSION}")
        raise typer.Exit


_FORMATS = "A GVHMR .pt, an .npz or a .smpl."
Input = Annotated[Path, typer.Argument(metavar="IN", help=_FORMATS)]
Out = Annotated[str, typer.Option("--out", "-o", metavar="OUT", help="An .npz, or a folder for one NAME.npz each.")]
Fps = Annotated[float | None, typer.Option(help="The capture's true frame rate.", callback=_finite)]
FloorHeight = Annotated[float, typer.Option(help="The floor's height in metres.", callback=_finite)]


@app.callback()
def surefoot(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Gives captured human motion its weight back."""


@app.command()
def restore(
    inputs: Annotated[list[Path], typer.Argument(metavar="IN...", help=_FORMATS)],
    out: Out,
    fps: Fps = None,
    floor_height: FloorHeight = 0.0,
    report: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Also write what was measured.")] = None,
) -> None:
    """Restore the physics of captured clips."""
    from .commands import restore_files

    if not restore_files(inputs, out, fps, floor_height, report):
        raise typer.Exit(1)


@app.command()
def check(
    path: Input,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    fps: Fps = None,
    floor_height: FloorHeight = 0.0,
) -> None:
    """Measure how believable a clip is, without changing it."""
    from .commands import check_file

    check_file(path, fps, floor_height, as_json)


@app.command()
def react(
    path: Input,
    out: Out,
    push: Annotated[
        list[str] | None,
        typer.Option(metavar="FRAME,JOINT,FX,FY,FZ,SECONDS", help="A push in newtons. Give it once for each push."),
    ] = None,
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="A JSON scene file.")] = None,
    free: Annotated[bool, typer.Option("--free", help="Carry on freely, and do not return to the clip.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Another number gives another take.")] = None,
    extend: Annotated[bool, typer.Option("--extend", help="Add frames until the response has ended.")] = False,
    fps: Fps = None,
) -> None:
    """Push a clip's character, or play a scene file, and write the response."""
    from .react_command import parse_push, react_file

    try:
        pushes = [parse_push(text) for text in push or []]
    except SurefootError as error:
        raise typer.BadParameter(str(error), param_hint="--push") from error
    react_file(path, out, fps, pushes, scene, free, seed, extend)


@app.command()
def convert(path: Input, out: Out, fps: Fps = None) -> None:
    """Write a capture in the clip format, without restoring it."""
    from .commands import convert_file

    convert_file(path, out, fps)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    until_stdin_closes: Annotated[
        bool, typer.Option("--until-stdin-closes", help="End with the program that holds standard input.")
    ] = False,
) -> None:
    """Run the engine for the Blender add-on, on loopback."""
    from .server.serve import serve

    serve(port, until_stdin_closes)


def main() -> None:
    try:
        app(prog_name="surefoot")
    except SurefootError as error:
        sys.exit(f"Error: {error}")
