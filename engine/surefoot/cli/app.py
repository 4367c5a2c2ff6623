"""The `surefoot` command's arguments. Each command imports its work only when it runs, which keeps --help quick."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..core.errors import SurefootError
from ..core.options import Options
from ..core.version import VERSION
from .arguments import (
    BodyModel,
    Budget,
    Checkpoint,
    Closeness,
    Contacts,
    Download,
    Flaws,
    FloorHeight,
    Fps,
    Frames,
    Input,
    Inputs,
    Locked,
    Out,
    Person,
    Ray,
    Unit,
    Up,
    Video,
    Workers,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"surefoot {VERSION}")
        raise typer.Exit


@app.callback()
def surefoot(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Gives captured human motion its weight back."""


@app.command()
def restore(
    inputs: Inputs,
    out: Out,
    fps: Fps = None,
    up: Up = None,
    unit: Unit = None,
    person: Person = None,
    body_model: BodyModel = None,
    floor_height: FloorHeight = None,
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="A JSON scene file with colliders.")] = None,
    supports: Annotated[bool, typer.Option(help="Without colliders, infer steps and seats.")] = True,
    frames: Frames = None,
    contacts: Contacts = None,
    slide: Annotated[bool, typer.Option("--slide", help="Keep feet on the floor, but let them slide.")] = False,
    in_place: Annotated[bool, typer.Option("--in-place", help="Take the travel out.")] = False,
    loop: Annotated[bool, typer.Option("--loop", help="End on the first pose, and run smoothly into it.")] = False,
    lock: Locked = None,
    closeness: Closeness = Options.closeness,
    quality: Annotated[Literal["fast", "best"], typer.Option(help="Best also practises each clip.")] = "fast",
    budget: Budget = None,
    policy: Annotated[Path | None, typer.Option(metavar="FILE.npz", help="A controller that you trained.")] = None,
    repair: Annotated[bool, typer.Option(help="Regenerate flawed frames, and take out noise.")] = True,
    physics: Annotated[bool, typer.Option(help="Re-perform the motion with a simulated body.")] = True,
    flaw: Flaws = None,
    video: Video = None,
    sam_checkpoint: Checkpoint = None,
    download: Download = True,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a .json or .html report.")] = None,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Repair captured clips, and restore their physics."""
    for clash, advice in (
        (not (repair or physics), "--no-repair and --no-physics leave nothing to do. Use `surefoot convert`."),
        ((video or flaw) and not repair, "--video and --flaw serve the repair. Leave out --no-repair."),
        ((video or flaw or contacts) and inputs[1:], "--video, --flaw and --contacts belong to one input. Give one."),
        (
            (scene or contacts or slide or in_place or loop) and not physics,
            "--scene, --contacts, --slide, --in-place and --loop serve the physics. Leave out --no-physics.",
        ),
        (frames and (in_place or loop), "--in-place and --loop need the whole clip. Leave out --frames."),
        (quality == "best" and not physics, "--quality best serves the physics. Leave out --no-physics."),
        (budget and quality != "best", "--budget limits best quality. Add --quality best."),
    ):
        if clash:
            raise typer.BadParameter(advice)
    from ..batch.inputs import CaptureReader
    from ..batch.restoring import RestoreSettings, SceneInputs
    from .restore_command import restore_files

    options = Options(
        repair=repair,
        physics=physics,
        flaws=tuple(flaw) if flaw else None,
        quality=quality,
        budget_seconds=budget,
        policy=policy,
        download=download,
        sam_checkpoint=sam_checkpoint,
        infer_supports=supports,
        frames=(frames[0], frames[-1]) if frames else None,
        slide=slide,
        in_place=in_place,
        loop=loop,
        locked=tuple(lock or ()),
        closeness=closeness,
    )
    settings = RestoreSettings(
        CaptureReader(fps, up, unit, person, body_model), options, SceneInputs(video, scene, contacts, floor_height)
    )
    if not restore_files(inputs, out, settings, report, workers, ray):
        raise typer.Exit(1)


@app.command()
def check(
    path: Input,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    fps: Fps = None,
    up: Up = None,
    unit: Unit = None,
    person: Person = None,
    body_model: BodyModel = None,
    floor_height: FloorHeight = 0.0,
    video: Video = None,
    sam_checkpoint: Checkpoint = None,
    download: Download = True,
) -> None:
    """Measure how believable a clip is and list its flawed frames, without changing it."""
    from ..batch.inputs import CaptureReader
    from .commands import check_file

    options = Options(floor_height or 0.0, download=download, sam_checkpoint=sam_checkpoint)
    check_file(path, CaptureReader(fps, up, unit, person, body_model), options, video, as_json)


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
    up: Up = None,
    unit: Unit = None,
    person: Person = None,
    body_model: BodyModel = None,
) -> None:
    """Push a clip's character, or play a scene file, and write the response."""
    from ..batch.inputs import CaptureReader
    from .react_command import parse_push, react_file

    try:
        pushes = [parse_push(text) for text in push or []]
    except SurefootError as error:
        raise typer.BadParameter(str(error), param_hint="--push") from error
    react_file(path, out, CaptureReader(fps, up, unit, person, body_model), pushes, scene, free, seed, extend)


@app.command()
def convert(
    path: Input,
    out: Out,
    fps: Fps = None,
    up: Up = None,
    unit: Unit = None,
    person: Person = None,
    body_model: BodyModel = None,
) -> None:
    """Write a capture in another format, without restoring it."""
    from ..batch.inputs import CaptureReader
    from .commands import convert_file

    convert_file(path, out, CaptureReader(fps, up, unit, person, body_model))


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8750,
    patience: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="A job that nobody asks about for this long gives way.")
    ] = 30,
    until_stdin_closes: Annotated[
        bool, typer.Option("--until-stdin-closes", help="End with the program that holds standard input.")
    ] = False,
    log: Annotated[Path | None, typer.Option(hidden=True, help="That program's log, to delete when it dies.")] = None,
    sam_checkpoint: Checkpoint = None,
) -> None:
    """Run the engine for Blender, on this computer or through an SSH tunnel."""
    from ..server.serve import serve

    serve(port, patience, sam_checkpoint, until_stdin_closes, log)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not fit the terminal's encoding
    try:
        app(prog_name="surefoot")
    except SurefootError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"Error: Cannot use {error.filename} ({error.strerror}). Check that path.")
