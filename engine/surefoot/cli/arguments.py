"""The arguments of the `surefoot` command that need checking, or that several commands take."""

import math
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..core.flaws import Flaw

_ENDS = r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*"


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("Give a finite number.")
    return value


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("Give a number above zero.")
    return value


def _span(text: str) -> Flaw:
    found = re.fullmatch(_ENDS + r"(?:,\s*(\d{1,9})\s*)?", text)
    if not found or int(found[1]) > int(found[2]):
        raise typer.BadParameter("Give the first frame and the last, such as 40-52, or with a take, 40-52,1.")
    return Flaw(int(found[1]), int(found[2]), take=int(found[3] or 0))


def _range(text: str) -> range:
    found = re.fullmatch(_ENDS, text)
    if not found or int(found[1]) > int(found[2]):
        raise typer.BadParameter("Give the first frame and the last, such as 40-120.")
    return range(int(found[1]), int(found[2]) + 1)


_FORMATS = "A result of GVHMR, WHAM, TRAM or 4D-Humans, or an .npz, .smpl, .mcs or .bvh."
Inputs = Annotated[
    list[Path],  # one that cannot be read fails alone, later
    typer.Argument(metavar="IN...", readable=False, help=f"{_FORMATS} Or a folder of them."),
]
Input = Annotated[Path, typer.Argument(metavar="IN", help=_FORMATS)]
Out = Annotated[str, typer.Option("--out", "-o", metavar="OUT", help="An .npz, .smpl or .bvh, or a folder.")]
Fps = Annotated[float | None, typer.Option(help="The capture's true frame rate.", callback=_finite)]
Up = Annotated[
    Literal["X", "Y", "Z", "-X", "-Y", "-Z"] | None,
    typer.Option(help="The file's axis that points up.", case_sensitive=False),
]
Unit = Annotated[Literal["m", "cm", "mm", "in"] | None, typer.Option(help="The file's unit of length.")]
Person = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this person, counting from 1.")]
BodyModel = Annotated[Path | None, typer.Option(metavar="FILE", help="Your SMPL or SMPL-X model, for the true joints.")]
FloorHeight = Annotated[float | None, typer.Option(help="The floor's height in metres.", callback=_finite)]
Budget = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The most that best quality practises for.", callback=_positive),
]
Flaws = Annotated[
    list[Flaw] | None,
    typer.Option(metavar="FIRST-LAST[,TAKE]", help="Repair this span, and search for none.", parser=_span),
]
Frames = Annotated[
    range | None, typer.Option(metavar="FIRST-LAST", help="Restore these frames, and leave the others.", parser=_range)
]
Locked = Annotated[list[str] | None, typer.Option(metavar="JOINT", help="Keep this joint's own rotation.")]
Closeness = Annotated[float, typer.Option(min=0, max=1, help="How closely to keep the pose.", callback=_finite)]
Contacts = Annotated[Path | None, typer.Option(metavar="FILE.json", help="A report whose contacts you have edited.")]
Video = Annotated[Path | None, typer.Option(metavar="FILE", help="The video that the motion was captured from.")]
Checkpoint = Annotated[Path | None, typer.Option(metavar="FILE", help="SAM's weights, in place of the hub's.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="How many clips to restore at once; by default one a core.")
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Restore on this Ray cluster: HOST:PORT, or auto.")]
Download = Annotated[bool, typer.Option(help="Fetch the models that read a video, on first use.")]
