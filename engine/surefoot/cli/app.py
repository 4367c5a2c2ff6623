"""The `surefoot` command and its subcommands. Each imports its work only when it runs, which keeps --help quick."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import SurefootError
from ..core.options import Options
from ..core.version import VERSION
from .arguments import (
    BodyModelFile,
    CommandWithOverrides,
    ContactsFile,
    EarlierReport,
    Flaws,
    FloorHeight,
    Fps,
    Frames,
    HeldFrames,
    Input,
    Inputs,
    KeyFrames,
    Locked,
    Out,
    PersonNumber,
    Pins,
    Ray,
    Unit,
    Up,
    VideoFile,
    Workers,
    add_option_flags,
    add_override_flags,
    parse_frame_list,
    take_overrides,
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


@app.command(cls=CommandWithOverrides)
@add_override_flags
@add_option_flags()
def restore(
    context: typer.Context,
    inputs: Inputs,
    out: Out,
    fps: Fps = None,
    up: Up = None,
    unit: Unit = None,
    person: PersonNumber = None,
    body_model: BodyModelFile = None,
    floor_height: FloorHeight = None,
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="A JSON scene file with colliders.")] = None,
    frames: Frames = None,
    contacts: ContactsFile = None,
    lock: Locked = None,
    key_frames: KeyFrames = None,
    hold: HeldFrames = None,
    pin: Pins = None,
    flaw: Flaws = None,
    video: VideoFile = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a .json or .html report.")] = None,
    earlier: EarlierReport = None,
    workers: Workers = None,
    ray: Ray = None,
    **declared_options: Any,
) -> None:
    """Repair captured clips, and restore their physics."""
    overrides = take_overrides(context, declared_options)
    options = Options(
        flaws=tuple(flaw) if flaw else None,
        frames=(frames[0], frames[-1]) if frames else None,
        locked=tuple(lock or ()),
        key_frames=parse_frame_list(key_frames, "--key-frames") or (),
        held_frames=parse_frame_list(hold, "--hold"),
        pins=tuple(pin or ()),
        **declared_options,
    )
    _refuse_conflicting_flags(options, len(inputs), video, scene, contacts)
    if not options.physics and (earlier or any(flag.kind != "as_is" for flag in overrides)):
        raise typer.BadParameter(
            "--earlier, and every override but --as-is, serve the physics. Leave out --no-physics."
        )
    from ..batch.inputs import CaptureReader
    from ..batch.restoring import RestoreSettings, SceneInputs
    from .restore_command import restore_files

    reader = CaptureReader(fps, up, unit, person, body_model)
    settings = RestoreSettings(reader, options, SceneInputs(video, scene, contacts, floor_height, overrides))
    if not restore_files(inputs, out, settings, report, earlier, workers, ray):
        raise typer.Exit(1)


def _refuse_conflicting_flags(
    options: Options, input_count: int, video: Path | None, scene: Path | None, contacts: Path | None
) -> None:
    repair, physics, is_best = options.repair, options.physics, options.quality == "best"
    guides_repair, is_cycle = video or options.flaws, options.in_place or options.loop
    for conflict, advice in (
        (not (repair or physics), "--no-repair and --no-physics leave nothing to do. Use `surefoot convert`."),
        (guides_repair and not repair, "--video and --flaw serve the repair. Leave out --no-repair."),
        (
            (guides_repair or contacts) and input_count > 1,
            "--video, --flaw and --contacts belong to one input. Give one.",
        ),
        (
            (scene or contacts or options.slide or is_cycle) and not physics,
            "--scene, --contacts, --slide, --in-place and --loop serve the physics. Leave out --no-physics.",
        ),
        (
            options.is_directed and not physics,
            "--key-frames, --hold, --pin, --jumps-keep and --loose-* serve the physics. Leave out --no-physics.",
        ),
        (options.frames and is_cycle, "--in-place and --loop need the whole clip. Leave out --frames."),
        (is_best and not physics, "--quality best serves the physics. Leave out --no-physics."),
        (options.budget_seconds and not is_best, "--budget limits best quality. Add --quality best."),
    ):
        if conflict:
            raise typer.BadParameter(advice)


@app.command()
@add_option_flags("sam_checkpoint", "download")
def check(
    path: Input,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    fps: Fps = None,
    up: Up = None,
    unit: Unit = None,
    person: PersonNumber = None,
    body_model: BodyModelFile = None,
    floor_height: FloorHeight = 0.0,
    video: VideoFile = None,
    **declared_options: Any,
) -> None:
    """Measure how believable a clip is and list its flawed frames, without changing it."""
    from ..batch.inputs import CaptureReader
    from .commands import check_file

    options = Options(floor_height=floor_height or 0.0, **declared_options)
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
    person: PersonNumber = None,
    body_model: BodyModelFile = None,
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
    person: PersonNumber = None,
    body_model: BodyModelFile = None,
) -> None:
    """Write a capture in another format, without restoring it."""
    from ..batch.inputs import CaptureReader
    from .commands import convert_file

    convert_file(path, out, CaptureReader(fps, up, unit, person, body_model))


@app.command()
@add_option_flags("sam_checkpoint")
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8750,
    patience: Annotated[
        int,
        typer.Option(min=1, metavar="SECONDS", help="A job whose client is silent this long is dropped for another."),
    ] = 30,
    until_stdin_closes: Annotated[
        bool, typer.Option("--until-stdin-closes", help="Exit when standard input is closed.")
    ] = False,
    log: Annotated[Path | None, typer.Option(hidden=True, help="A log file to delete when stdin closes.")] = None,
    **declared_options: Any,
) -> None:
    """Run the engine for Blender, on this computer or through an SSH tunnel."""
    from ..server.first_compile import start_second_process

    start_second_process()
    from ..server.serve import serve

    serve(port, patience, declared_options["sam_checkpoint"], until_stdin_closes, log)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not fit the terminal's encoding
    atexit.register(gc.freeze)  # or Python would search all the libraries' objects for garbage as it ends
    try:
        app(prog_name="surefoot")
    except SurefootError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"Error: Cannot use {error.filename} ({error.strerror}). Check that path.")
