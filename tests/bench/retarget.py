"""Real captures on real characters, in Blender, measured on the evaluated mesh."""

import json
import sys
from pathlib import Path

from tools.blender import run_in_blender
from tools.packaging import build_zip

from .physics.cases import SHARED

CLIPS = ("real/boxing", "real/somersault", "animated/kip_up")
CARTOONS = ("bunny", "kaykit_knight", "robot_expressive", "sophia")
LIMITS = {
    "sunk_standing": ("Sunk on its feet, % of its height", 0.5),
    "sunk_lying": ("Sunk lying, %", 1.5),
    "floating": ("Floating while it stands, %", 0.5),
    "slide_mm": ("Planted soles slide, mm a frame", 0.5),
}
MOST_LIMB_DEGREES, MOST_ADDED_TIME = 10, 0.1
_SCRIPT = Path(__file__).with_name("retarget_in_blender.py")


def run_retarget(verdicts, folder):
    if not (characters := SHARED / "files/characters").is_dir():
        print("\nSkipped retarget: it needs the characters and the cases in ../shared.")
        return
    result, clips = folder / "retarget.json", [SHARED / f"cases/{clip}.npz" for clip in CLIPS]
    arguments = [build_zip(folder), sys.executable, result, characters, *clips]
    run_in_blender(_SCRIPT, arguments, folder / "retargeting", timeout=3600)
    runs, checks = json.loads(result.read_text())
    verdicts.heading("Retargeting")
    for label, passed in checks.items():
        verdicts.share(label, passed)
    for name, (label, limit) in LIMITS.items():
        verdicts.worst(label, {run: figures[name] for run, figures in runs.items()}, limit)
    human = {run: figures["limb_degrees"] for run, figures in runs.items() if not run.startswith(CARTOONS)}
    verdicts.worst("Limbs from the source's, degrees, on humans", human, MOST_LIMB_DEGREES)
    added = sum(each["seconds"] for each in runs.values()) / sum(each["restore_seconds"] for each in runs.values()) - 1
    verdicts.line("Added to a restore's time", f"{added:.0%}", f"{MOST_ADDED_TIME:.0%}", added <= MOST_ADDED_TIME)
