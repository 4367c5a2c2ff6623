"""Runs the Windows zip under Wine, in Blender 4.2's `bpy` wheel. python -m tests.bench.windows

box64 0.4.3 runs numba's compiler. Where an emulator cannot, set NUMBA_DISABLE_JIT=1 to run the controller uncompiled.
"""

import csv
import json
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from surefoot.core.formats import save
from tests.bench.verdicts import Verdicts
from tools.blender import make_profile
from tools.environment import BuildError
from tools.packaging import build_zip
from tools.sample_clip import add_capture_faults, make_sample_clip

from . import wine


def tell(verdicts, label, met, found=""):
    verdicts.line(label, found or ("yes" if met else "no"), "", met)


def is_listed(pid, processes):
    return bool(re.search(rf"python\.exe\s+{pid}\s", processes))


def work_in_blender(verdicts, folder, clip):
    """Returns the folder of the zip's libraries."""
    profile = {name: Path(path) for name, path in make_profile(folder / "profile").items()}
    arguments = Path(__file__).with_name("session.py"), "--", build_zip(folder, wine.TARGET), clip, folder
    _, output = wine.run(wine.PYTHON, *arguments, OLD_RUNTIME=wine.OLD_RUNTIME, **profile)
    figures = json.loads(path.read_text()) if (path := folder / "figures.json").exists() else {}
    if "pid" not in figures:
        raise BuildError(f"{output}\nThe session in Blender failed.")
    report, is_compiled = figures["report"], not os.environ.get("NUMBA_DISABLE_JIT")
    before, after = (report[when]["skate_mm"] for when in ("before", "after"))
    verdicts.line("Blender", figures["blender"])
    verdicts.line(
        "controller", "compiled" if figures["compiled"] else "uncompiled", "", figures["compiled"] or not is_compiled
    )
    tell(verdicts, "restored: feet slide, mm a frame", after < before / 5, f"{before:.2f} to {after:.2f}")
    tell(verdicts, "simulated", report["simulated_share"] > 0.9, f"{report['simulated_share']:.0%}")
    tell(verdicts, "pushed, baked, and MuJoCo beside an old runtime", figures["mujoco_steps"])
    tell(verdicts, "a cancel leaves the action", figures["cancel_kept_the_action"])
    tell(verdicts, "the same engine then restores", figures["restored_after_cancel"] and figures["kept_its_engine"])
    time.sleep(5)
    was_there, is_there = (is_listed(figures["pid"], text) for text in (figures["processes"], wine.run("tasklist")[1]))
    tell(verdicts, "the engine ends with a killed Blender", was_there and not is_there)
    return figures["libraries"]


def restore_a_library(verdicts, folder, clip, libraries):
    (captures := folder / "captures").mkdir()
    for name in ("walk.npz", "Zoë 走.npz"):
        shutil.copy(clip, captures / name)
    command = wine.PYTHON, "-m", "surefoot", "restore", captures, "-o", folder / "restored", "--workers=2"
    code, output = wine.run(*command, PYTHONPATH=libraries)
    if code:
        raise BuildError(f"{output}\nThe library failed.")
    rows = list(csv.DictReader((folder / "restored" / "surefoot_figures.csv").open(encoding="utf-8-sig")))
    tell(verdicts, "a library in two workers", len(rows) == len(list((folder / "restored").glob("*.npz"))) == 2)
    tell(verdicts, "no worker is left", "python.exe" not in wine.run("tasklist")[1])


def main():
    verdicts = Verdicts(explain=False)
    verdicts.heading("Windows, under Wine")
    wine.set_up()
    with tempfile.TemporaryDirectory(prefix="surefoot é ") as scratch:
        folder, clip = Path(scratch), Path(scratch, "walk.npz")
        save(add_capture_faults(make_sample_clip(2))[20:50], clip)
        restore_a_library(verdicts, folder, clip, work_in_blender(verdicts, folder, clip))
    return int(not verdicts.all_met)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BuildError as error:
        sys.exit(f"Error: {error}")
