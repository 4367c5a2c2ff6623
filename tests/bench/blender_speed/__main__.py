"""Times each feature in Blender's interface, and exits with 1 if a target is missed.

Times are the processor's, in the calls that Blender makes to the add-on. Blender runs on one thread, so whatever it
evaluates for the add-on counts too. Waiting for the engine does not.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import surefoot
from tools.blender import run_in_blender
from tools.environment import BuildError
from tools.packaging import build_zip
from tools.sample_clip import add_capture_faults, make_sample_clip

from ..verdicts import Verdicts

SECONDS = 3, 30, 300
MOST_ENABLING_MS, MOST_STALL_MS, MOST_GROWTH = 300, 100, 11
BLENDERS_OWN = "Blender's own"
_HERE = Path(__file__).parent


def timings(folder, seconds, answers):
    """By scene and then by feature, the total and the longest call in milliseconds; and what enabling takes."""
    clip = add_capture_faults(make_sample_clip(max(seconds)))
    for length in seconds:
        surefoot.save(clip[: round(length * clip.fps)], folder / f"{length}.npz")
    addon, profile = build_zip(folder), folder / "profile"
    # The stopwatch would miss other threads' work. Mesa paints nothing, since that is a graphics card's time.
    os.environ.update(OPENBLAS_NUM_THREADS="1", GALLIUM_NOOP="1")
    answers.mkdir(parents=True, exist_ok=True)
    arguments = [addon, sys.executable, answers, *map(str, seconds), folder]
    output = run_in_blender(_HERE / "session.py", arguments, profile, gui=True, timeout=3600, options=["-t", "1"])
    if "Every step passed" not in output:
        raise BuildError(output)
    (profile / "config" / "userpref.blend").unlink()  # with them the add-on would be enabled already
    timed = json.loads((folder / "timings.json").read_text())
    enabling = [
        float(
            run_in_blender(_HERE / "enabling.py", [timed["package"], when], profile).split("Enabled in ")[1].split()[0]
        )
        for when in ("first", "again")
    ]
    return timed["scenes"], enabling


def print_table(scenes):
    print(f"\n{'Total / longest call, ms':34}" + "".join(f"{scene:>15}" for scene in scenes))
    for feature in next(iter(scenes.values())):
        cells = ("{:.0f} / {:3.0f}".format(*timed[feature]) if feature in timed else "" for timed in scenes.values())
        print(f"  {feature:32}" + "".join(f"{cell:>15}" for cell in cells))


def judge(verdicts, scenes, enabling):
    ours = {
        (scene, feature): figures
        for scene, features in scenes.items()
        for feature, figures in features.items()
        if not feature.startswith(BLENDERS_OWN)
    }
    verdicts.heading("Blender's interface")
    for label, took in zip(("Enabling the first time, ms", "Enabling at each start, ms"), enabling, strict=True):
        verdicts.line(label, f"{took:.0f}", str(MOST_ENABLING_MS), took <= MOST_ENABLING_MS)
    verdicts.worst("Longest call, ms", {", ".join(key): longest for key, (_, longest) in ours.items()}, MOST_STALL_MS)
    growths = {
        f"{scene}, {feature}": total / max(ours[shorter, feature][0], 1)
        for (scene, feature), (total, _) in ours.items()
        if (shorter := scene.replace("0 s", " s")) != scene and shorter in scenes
    }
    if growths:
        verdicts.worst("Time for ten times the frames", growths, MOST_GROWTH)


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.bench.blender_speed", description=__doc__)
    parser.add_argument("--seconds", type=int, nargs="+", default=SECONDS, help="the clips' lengths")
    parser.add_argument("--answers", type=Path, help="a folder that keeps the engine's answers for the next run")
    chosen, verdicts = parser.parse_args(arguments), Verdicts(explain=True)
    with tempfile.TemporaryDirectory() as scratch:
        scenes, enabling = timings(Path(scratch), chosen.seconds, (chosen.answers or Path(scratch)).absolute())
    print_table(scenes)
    judge(verdicts, scenes, enabling)
    return 0 if verdicts.all_met else 1


if __name__ == "__main__":
    sys.exit(main())
