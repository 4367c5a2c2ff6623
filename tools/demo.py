"""Restores and pushes a clip in Blender through the built zip, and leaves a .blend and an animated preview."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from surefoot.core.drop.walk import generate_walk
from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture, save
from surefoot.core.motion.limits import check_limits

from .blender import run_in_blender
from .environment import ROOT, BuildError
from .packaging import build_zip, find_target
from .sample_clip import add_capture_faults

OUT = ROOT / "out" / "demo"
_SAMPLE_SECONDS = 6
_WALK_TO = (0.0, -5.0)
"""Metres."""
_PALETTE_FRAMES = 32
_ROUTINE_OUTPUT = re.compile(r"$|Info: |Blender |Modules Installed|addon_utils|Error: Not freed memory")


def run_demo(clip: Path | None, out: Path) -> None:
    if clip:
        capture = read_capture(clip)  # a bad file gets one line, before Blender starts
        check_limits(capture.motion)
        for note in capture.notes:
            print(f"Note: {note}")
    else:
        clip = out / "captured.npz"
        save(add_capture_faults(generate_walk(_SAMPLE_SECONDS, _WALK_TO, stands_for=0.5)), clip)
    frames = out / "frames"
    shutil.rmtree(frames, ignore_errors=True)
    out.mkdir(parents=True, exist_ok=True)
    print(f"Restoring and pushing {clip} in Blender, and rendering the preview (a minute or two) ...", flush=True)
    with tempfile.TemporaryDirectory() as profile:
        arguments = [build_zip(ROOT / "dist", find_target()), clip, out]
        output = run_in_blender(Path(__file__).with_name("demo_in_blender.py"), arguments, Path(profile))
    print("\n".join(line for line in output.splitlines() if not _ROUTINE_OUTPUT.match(line)))
    join_frames(frames, out / "preview.gif")
    shutil.rmtree(frames)
    print(f"Scene:   {out / 'demo.blend'}\nPreview: {out / 'preview.gif'}")


def join_frames(folder: Path, gif: Path) -> None:
    """Makes a GIF of the folder's PNGs, at the rate in its fps.txt."""
    fps = float((folder / "fps.txt").read_text())
    pictures = [Image.open(path).convert("RGB") for path in sorted(folder.glob("*.png"))]
    # With one palette for all, what stands still does not flicker and is stored once.
    some = np.vstack([np.asarray(picture) for picture in pictures[:: len(pictures) // _PALETTE_FRAMES + 1]])
    palette = Image.fromarray(some).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    frames = [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures]
    # A GIF counts in hundredths of a second, so the times are rounded rather than the durations.
    durations = [10 * (round(100 * (index + 1) / fps) - round(100 * index / fps)) for index in range(len(frames))]
    frames[0].save(gif, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="build.py demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="your capture, in place of the project's own clip")
    try:
        run_demo(parser.parse_args().file, OUT)
    except (BuildError, SurefootError) as error:
        sys.exit(f"Error: {error}")
