"""Makes the README's pictures in docs/images/."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import surefoot

from ..blender import run_in_blender
from ..demo import join_frames
from ..environment import ROOT, BuildError
from ..packaging import build_zip
from ..sample_clip import add_capture_faults, make_sample_clip
from .captions import add_captions, find_footfalls
from .fight_beat import SECONDS
from .guard import make_guard_clip

OUT = ROOT / "docs" / "images"
_HERE = Path(__file__).parent
_SECONDS = 5.0
_BAR_PIXELS = 25
"""The height of Blender's top bar and status bar, which the screenshot leaves out."""
_FAULT_SEED = 22
"""With it the capture first floats and then sinks."""
_FLIGHT, _LEDGE_HEIGHT = (100, 113), 0.5
"""A jump off a low ledge might be drift, which gives the review a span to show."""


def make_comparison(addon: Path, folder: Path) -> None:
    """Leaves restored.npz in `folder`."""
    performed = make_sample_clip(_SECONDS)
    captured = add_capture_faults(performed, _FAULT_SEED)
    motions = [captured, surefoot.restore(captured).motion]
    for name, motion in zip(("captured", "restored"), motions, strict=True):
        surefoot.save(motion, folder / f"{name}.npz")
    np.save(folder / "footfalls.npy", [find_footfalls(motion, performed) for motion in motions])
    run_in_blender(_HERE / "comparison.py", [addon, folder], folder / "profile")
    add_captions(folder / "frames", motions, performed)
    join_frames(folder / "frames", OUT / "before-and-after.gif")


def make_fight(addon: Path, folder: Path) -> None:
    surefoot.save(make_guard_clip(SECONDS), folder / "guard.npz")
    run_in_blender(_HERE / "fight.py", [addon, folder], folder / "profile")
    join_frames(folder / "frames", OUT / "fight.gif")


def make_screenshots(addon: Path, folder: Path) -> None:
    performed = make_sample_clip(_SECONDS)
    heights = np.interp(np.arange(len(performed)), _FLIGHT, (_LEDGE_HEIGHT, 0))
    from_ledge = performed.shifted(np.outer(heights, [0, 0, 1]))
    surefoot.save(add_capture_faults(from_ledge, _FAULT_SEED), folder / "ledge.npz")
    arguments = [addon, Path(sys.executable), folder / "restored.npz", folder / "ledge.npz", folder]
    output = run_in_blender(_HERE / "screenshot.py", arguments, folder / "profile", gui=True)
    if "Every step passed" not in output:
        raise BuildError(f"{output}\nThe screenshot was not taken.")
    width = int(output.partition("The view is ")[2].split()[0])
    for name in ("pushing.png", "review.png"):
        screen = Image.open(folder / name).convert("RGB")
        screen.crop((0, _BAR_PIXELS, width, screen.height - _BAR_PIXELS)).save(OUT / name, optimize=True)


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    print("Restoring, rendering and pushing the project's clip (a few minutes) ...", flush=True)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            addon_zip = build_zip(Path(scratch))
            make_comparison(addon_zip, Path(scratch))
            make_fight(addon_zip, Path(scratch))
            make_screenshots(addon_zip, Path(scratch))
    except BuildError as error:
        sys.exit(f"Error: {error}")
    print(f"Pictures: {OUT}")
