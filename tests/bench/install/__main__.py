"""Installs Surefoot for real in each way, and restores a capture with it. It downloads 0.2 GB or more for each.

python -m tests.bench.install [zip] [extras] [wheel] [git]. Screenshots land in out/bench/install/.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from surefoot.core.formats import save
from tests.bench.verdicts import Verdicts
from tools.blender import run_in_blender
from tools.environment import ROOT, create_environment, pip
from tools.packaging import build_wheel, build_zip, find_target
from tools.sample_clip import add_capture_faults, make_sample_clip

LONGEST_TURN_MS = 100
LARGEST_ZIP_MB, LARGEST_INSTALL_MB = 200, 650
FIRST_RESTORE_SECONDS, PAUSE_SECONDS = 10, 20
FIRST_CLICK = ROOT / "tests" / "blender_addon" / "engine" / "first_click.py"


def capture_in(folder):
    """A tracker's own file where there is one."""
    if real := sorted((ROOT.parent / "shared" / "files").rglob("hmr4d_results.pt")):
        return Path(shutil.copy(real[0], folder))
    save(add_capture_faults(make_sample_clip(5)), folder / "capture.npz")
    return folder / "capture.npz"


def tell_restored(verdicts, report):
    before, after = (report[when]["skate_mm"] for when in ("before", "after"))
    verdicts.line("feet slide, mm a frame", f"{before:.2f} to {after:.2f}", "less", after < before)


def from_zip(verdicts, folder):
    """The click comes at once, so it waits for the compiler, and then after a user's pause to look at the clip."""
    addon, clip = build_zip(folder, find_target()), folder / "flawed.npz"
    save(replace(add_capture_faults(make_sample_clip(5)), missing=np.arange(150) // 10 == 4), clip)
    size = addon.stat().st_size / 1e6
    verdicts.line(addon.name, f"{size:.0f} MB", f"{LARGEST_ZIP_MB} MB", size < LARGEST_ZIP_MB)
    for pause in (0, PAUSE_SECONDS):
        run_in_blender(FIRST_CLICK, [addon, clip, folder, str(pause)], folder / f"profile {pause}")
        figures = json.loads((folder / "figures.json").read_text())
        wait, label = figures["first_restore_s"], f"first restore of 5 s, clicked after {pause} s"
        verdicts.line(label, f"{wait:.1f} s", f"{FIRST_RESTORE_SECONDS} s", wait < FIRST_RESTORE_SECONDS)
    verdicts.line(f"install in Blender {figures['blender']}", f"{figures['install_s']:.1f} s")
    tell_restored(verdicts, figures["report"])


def add_extras(verdicts, folder):
    arguments = [build_zip(folder, find_target()), capture_in(folder), folder]
    output = run_in_blender(Path(__file__).with_name("extras_in_blender.py"), arguments, folder, True, timeout=7200)
    (pictures := ROOT / "out" / "bench" / "install").mkdir(parents=True, exist_ok=True)
    for picture in folder.glob("*.png"):
        shutil.copy(picture, pictures)
    if "Every step passed" not in output:
        verdicts.line("cancel, install and remove", "failed", "", False)
        print(output)
        return
    figures = json.loads((folder / "figures.json").read_text())
    for label in ("cancel", "install"):
        verdicts.line(label, f"{figures[f'{label}_s']:.1f} s")
    cuda = [name for name in figures["packages"] if name.startswith(("nvidia", "cuda"))]
    verdicts.line("on disk", f"{figures['gigabytes']:.2f} GB, {len(figures['packages'])} packages")
    verdicts.line("CUDA packages", str(len(cuda)), "0 without a card", not cuda or bool(shutil.which("nvidia-smi")))
    turn = figures["longest_turn_ms"]
    verdicts.line(
        "longest turn of the installer, CPU", f"{turn:.0f} ms", f"{LONGEST_TURN_MS} ms", turn <= LONGEST_TURN_MS
    )
    tell_restored(verdicts, figures["report"])


def with_pip(verdicts, folder, requirement):
    python, start = create_environment(folder / "environment"), time.monotonic()
    pip(python, "install", requirement)
    verdicts.line("install", f"{time.monotonic() - start:.0f} s")
    size = sum(path.lstat().st_size for path in (folder / "environment").rglob("*")) / 1e6
    verdicts.line("on disk", f"{size:.0f} MB", f"{LARGEST_INSTALL_MB} MB", size < LARGEST_INSTALL_MB)
    restore = ["restore", capture_in(folder), "-o", "restored.npz", "--report", "report.json"]
    subprocess.run([python.with_name("surefoot"), *restore], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    tell_restored(verdicts, json.loads((folder / "report.json").read_text()))


WAYS = {
    "zip": from_zip,
    "extras": add_extras,
    "wheel": lambda verdicts, folder: with_pip(verdicts, folder, build_wheel(folder)),
    "git": lambda verdicts, folder: with_pip(verdicts, folder, f"git+{ROOT.as_uri()}"),
}


def main(*ways):
    verdicts = Verdicts(explain=False)
    for way in ways or WAYS:
        verdicts.heading(f"Installing the {way}" if way != "git" else "Installing the last commit with git")
        with tempfile.TemporaryDirectory(prefix="surefoot é ") as folder:
            WAYS[way](verdicts, Path(folder))
    return int(not verdicts.all_met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
