"""DROP's speed inside Blender on one core, on the project's own clip."""

import json
from pathlib import Path

import surefoot
from tools.blender import run_in_blender
from tools.packaging import build_zip
from tools.sample_clip import make_sample_clip

LEAST_STEPS = {"one character": 600, "two characters": 300}
LEAST_FRAMES = {"mishaps": ("hits among props", 1000), "crowd": ("8 characters who collide", 30)}
MOST_DRAG_MS, MOST_BAKE_MS, BAKED_FRAMES = 100, 300, 1000
_SCRIPT = Path(__file__).parents[1] / "drop_in_blender.py"


def run_speed(verdicts, folder):
    clip, result = folder / "pushed.npz", folder / "speed.json"
    surefoot.save(make_sample_clip(BAKED_FRAMES / 30), clip)
    run_in_blender(_SCRIPT, [build_zip(folder), clip, result], folder / "pushing")
    timed = json.loads(result.read_text())
    verdicts.heading("Pushing in Blender")
    for (cast, least), rate in zip(LEAST_STEPS.items(), timed["steps"], strict=True):
        verdicts.line(f"Steps a second, {cast}", f"{rate:.0f}", str(least), rate >= least)
    for part, (label, least) in LEAST_FRAMES.items():
        verdicts.line(f"Frames a second, {label}", f"{timed[part]:.0f}", str(least), timed[part] >= least)
    drags = {f"drag {index}": 1000 * seconds for index, seconds in enumerate(timed["drag_s"])}
    verdicts.worst("From a drag to its response, ms", drags, MOST_DRAG_MS)
    bake = 1000 * timed["bake_s"]
    label = f"Baking {BAKED_FRAMES} frames beyond the simulation, ms"
    verdicts.line(label, f"{bake:.0f}", str(MOST_BAKE_MS), bake < MOST_BAKE_MS)
    verdicts.line("The same with no preview before it, ms", f"{1000 * timed['cold_bake_s']:.0f}")
