"""The arguments of the `surefoot` command: flags built from `OPTION_SPECS`, and those that are written by hand."""

import inspect
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from ..batch.overrides import OverrideFlag, parse_flag
from ..core.errors import SurefootError
from ..core.flaws import Flaw
from ..core.options import OPTION_SPECS, OptionSpec
from ..core.review import OVERRIDE_HELP, OverrideKind, name_flag
from ..core.scene.pins import PIN_PARTS, Pin

_FIRST_LAST = r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*"


def add_option_flags(*names: str) -> Callable[[Any], Any]:
    """Decorate a command whose last parameter is `**options`, to give it the flags of these `Options`.

    Without names, it gets the flag of every option that declares one.
    """
    specs = [OPTION_SPECS[name] for name in names] or [spec for spec in OPTION_SPECS.values() if spec.flag]

    def decorate(command: Any) -> Any:
        signature = inspect.signature(command)
        *written, _ = signature.parameters.values()
        command.__signature__ = signature.replace(parameters=[*written, *map(_make_flag, specs)])  # Typer reads it
        return command

    return decorate


def _make_flag(spec: OptionSpec) -> inspect.Parameter:
    settings: dict[str, Any] = {"help": spec.help}
    if spec.holds(Path):
        settings["metavar"] = "FILE"
    if spec.limits:
        least, most = spec.limits
        settings["metavar"] = spec.unit.upper() or "N"
        settings["callback"] = _require_positive if spec.refuse_zero else _require_finite
        settings["min"] = least if math.isfinite(least) and not spec.refuse_zero else None
        settings["max"] = most if math.isfinite(most) else None
    annotation = Annotated[spec.type, typer.Option(spec.flag, **settings)]  # type: ignore[name-defined]
    return inspect.Parameter(spec.name, inspect.Parameter.KEYWORD_ONLY, default=spec.default, annotation=annotation)


class CommandWithOverrides(TyperCommand):
    """Notes the order of the options in `context.meta`. Of overrides that contradict each other, the later wins."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["order"] = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


def add_override_flags(command: Any) -> Any:
    """Decorate a `CommandWithOverrides` that ends with `**options`, to give it a flag for each kind of override."""
    signature, flags = inspect.signature(command), []
    for kind, text in OVERRIDE_HELP.items():
        option = typer.Option(name_flag(kind), metavar="FIRST-LAST" + ",FACTOR" * (kind == "time_scale"), help=text)
        annotation = Annotated[list[str] | None, option]
        flags.append(inspect.Parameter(kind, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    command.__signature__ = signature.replace(parameters=[*signature.parameters.values(), *flags])
    return command


def take_overrides(context: typer.Context, options: dict[str, Any]) -> tuple[OverrideFlag, ...]:
    """Remove the overrides' flags from `options`, and return them in the order in which they were typed."""
    texts = {kind: iter(options.pop(kind) or ()) for kind in OVERRIDE_HELP}
    return tuple(_parse_override(name, next(texts[name])) for name in context.meta["order"] if name in texts)


def _parse_override(kind: OverrideKind, text: str) -> OverrideFlag:
    try:
        return parse_flag(kind, text)
    except SurefootError as error:
        raise typer.BadParameter(str(error), param_hint=name_flag(kind)) from error


def _require_finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("Give a finite number.")
    return value


def _require_positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("Give a number above zero.")
    return value


def _parse_flaw(text: str) -> Flaw:
    found = re.fullmatch(_FIRST_LAST + r"(?:,\s*(\d{1,9})\s*)?", text)
    if not found or int(found[1]) > int(found[2]):
        raise typer.BadParameter("Give the first frame and the last, such as 40-52, or with a take, 40-52,1.")
    return Flaw(int(found[1]), int(found[2]), take=int(found[3] or 0))


def _parse_frames(text: str) -> range:
    found = re.fullmatch(_FIRST_LAST, text)
    if not found or int(found[1]) > int(found[2]):
        raise typer.BadParameter("Give the first frame and the last, such as 40-120.")
    return range(int(found[1]), int(found[2]) + 1)


def parse_frame_list(text: str | None, flag: str) -> tuple[int, ...] | None:
    if text is None:
        return None
    if not re.fullmatch(r"none|\s*\d{1,9}\s*(,\s*\d{1,9}\s*)*", text):
        raise typer.BadParameter("Give frames with commas between them, such as 0,10,16, or none.", param_hint=flag)
    return tuple(map(int, re.findall(r"\d+", text)))


def _parse_pin(text: str) -> Pin:
    found = re.fullmatch(rf"({'|'.join(PIN_PARTS)}),{_FIRST_LAST}((?:,\s*[-+]?(?:\d+\.?\d*|\.\d+)\s*){{3}})?", text)
    if not found:
        raise typer.BadParameter("Give a hand or foot, its frames and any place, such as left_foot,40-58,0.1,-0.8,0.")
    place: Any = found[4] and tuple(map(float, found[4].split(",")[1:]))
    return Pin(found[1], int(found[2]), int(found[3]), place)


_FORMATS = "A capture, such as a result of GVHMR, WHAM, Kimodo or MDM, or an .npz, .npy, .smpl, .mcs, .bvh or .trc."
Inputs = Annotated[
    list[Path],  # not checked here, so that an unreadable input does not stop the others
    typer.Argument(metavar="IN...", readable=False, help=f"{_FORMATS} Or a folder of them."),
]
Input = Annotated[Path, typer.Argument(metavar="IN", help=_FORMATS)]
Out = Annotated[
    str, typer.Option("--out", "-o", metavar="OUT", help="A file such as .npz, .smpl or .bvh, or a folder.")
]
Fps = Annotated[float | None, typer.Option(help="The capture's true frame rate.", callback=_require_finite)]
Up = Annotated[
    Literal["X", "Y", "Z", "-X", "-Y", "-Z"] | None,
    typer.Option(help="The file's axis that points up.", case_sensitive=False),
]
Unit = Annotated[Literal["m", "cm", "mm", "in"] | None, typer.Option(help="The file's unit of length.")]
PersonNumber = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this person, counting from 1.")]
BodyModelFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your SMPL or SMPL-X model, for the performer's true joints.")
]
FloorHeight = Annotated[float | None, typer.Option(help=OPTION_SPECS["floor_height"].help, callback=_require_finite)]
"""None leaves it to the scene file."""
Flaws = Annotated[
    list[Flaw] | None,
    typer.Option(metavar="FIRST-LAST[,TAKE]", help=OPTION_SPECS["flaws"].help, parser=_parse_flaw),
]
Frames = Annotated[
    range | None, typer.Option(metavar="FIRST-LAST", help=OPTION_SPECS["frames"].help, parser=_parse_frames)
]
Locked = Annotated[list[str] | None, typer.Option(metavar="JOINT", help=OPTION_SPECS["locked"].help)]
KeyFrames = Annotated[str | None, typer.Option(metavar="N,N,...", help=OPTION_SPECS["key_frames"].help)]
HeldFrames = Annotated[str | None, typer.Option(metavar="N,N,...", help=OPTION_SPECS["held_frames"].help)]
Pins = Annotated[
    list[Pin] | None, typer.Option(metavar="PART,FIRST-LAST[,X,Y,Z]", help=OPTION_SPECS["pins"].help, parser=_parse_pin)
]
ContactsFile = Annotated[
    Path | None, typer.Option(metavar="FILE.json", help="A report whose contacts you have edited.")
]
EarlierReport = Annotated[
    Path | None,
    typer.Option(metavar="FILE.json", help="The last run's report. Only the spans whose overrides differ are redone."),
]
VideoFile = Annotated[Path | None, typer.Option(metavar="FILE", help="The video that the motion was captured from.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="How many clips to restore at once; by default one per core.")
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Restore on this Ray cluster: HOST:PORT, or auto.")]
