"""Installs Surefoot for real in each way, and restores a capture with it. It downloads 0.4 GB or more for each.

python -m tests.bench.install [zip] [wheel] [git]. Screenshots land in out/bench/install/.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from surefoot.core.formats import save
from tests.bench.verdicts import Verdicts
from tools.blender import run_in_blender
from tools.environment import ROOT, create_environment, pip
from tools.packaging import build_wheel, build_zip
from tools.sample_clip import add_capture_faults, make_sample_clip

LONGEST_TURN_MS = 100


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
    arguments = [build_zip(folder), capture_in(folder), folder]
    output = run_in_blender(Path(__file__).with_name("install_in_blender.py"), arguments, folder, True, timeout=7200)
    (pictures := ROOT / "out" / "bench" / "install").mkdir(parents=True, exist_ok=True)
    for picture in folder.glob("*.png"):
        shutil.copy(picture, pictures)
    if "Every step passed" not in output:
        verdicts.line("install, cancel, update and remove", "failed", "", False)
        print(output)
        return
    figures = json.loads((folder / "figures.json").read_text())
    for label in ("install", "cancel", "update", "first restore"):
        verdicts.line(label, f"{figures[label.replace(' ', '_') + '_s']:.1f} s")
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
    pip(python, "install", "--no-compile", requirement)
    verdicts.line("install", f"{time.monotonic() - start:.0f} s")
    restore = ["restore", capture_in(folder), "-o", "restored.npz", "--report", "report.json"]
    subprocess.run([python.with_name("surefoot"), *restore], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    tell_restored(verdicts, json.loads((folder / "report.json").read_text()))


WAYS = {
    "zip": from_zip,
    "wheel": lambda verdicts, folder: with_pip(verdicts, folder, build_wheel(folder)),
    "git": lambda verdicts, folder: with_pip(verdicts, folder, f"git+{ROOT.as_uri()}"),
}


def main(*ways):
    verdicts = Verdicts(explain=False)
    for way in ways or WAYS:
        verdicts.heading(f"Installing from the {way}" if way != "git" else "Installing the last commit with git")
        with tempfile.TemporaryDirectory(prefix="surefoot é ") as folder:
            WAYS[way](verdicts, Path(folder))
    return int(not verdicts.all_met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
