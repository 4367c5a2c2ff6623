"""Times Restore Physics inside Blender, with a warm engine. Arguments: ZIP ENGINE_PYTHON OUT_JSON CLIP...

OUT_JSON gets {"blender": version, "clips": [...]}, each clip with `clip`, `frames`, `clip_s`, `import_s`, `total_s`
and its parts `read_s`, `engine_s` and `bake_s`, `longest_step_s` (the longest that the interface would wait), and
`blender_peak_mb` (since Blender started, so give the short clips first).
"""

import json
import resource
import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments


def timed_restore():
    """The operator's own steps, with a stopwatch on each."""
    from blender_addon.restore.job import restore_steps
    from blender_addon.steps import POLL_SECONDS

    def steps():
        yield from restore_steps(bpy.context)
        bpy.context.view_layer.update()
        yield None

    seconds = {"read_s": 0.0, "engine_s": 0.0, "bake_s": 0.0}
    part, longest, last = "read_s", 0.0, time.perf_counter()
    for status in steps():
        longest = max(longest, time.perf_counter() - last)
        if status and status.waiting:
            time.sleep(POLL_SECONDS)
        now = time.perf_counter()
        seconds[part] += now - last
        last = now
        if status and status.waiting:
            part = "engine_s"
        elif part == "engine_s":
            part = "bake_s"
    return {"total_s": sum(seconds.values()), **seconds, "longest_step_s": longest}


def time_clip(clip):
    empty_scene()
    started = time.perf_counter()
    bpy.ops.surefoot.import_motion(filepath=clip)
    import_seconds = time.perf_counter() - started
    scene = bpy.context.scene
    frames = scene.frame_end - scene.frame_start + 1
    clip_seconds = frames * scene.render.fps_base / scene.render.fps
    timings = timed_restore()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    about = {"clip": Path(clip).name, "frames": frames, "clip_s": clip_seconds, "import_s": import_seconds}
    return {**about, **timings, "blender_peak_mb": peak_mb}


if __name__ == "__main__":
    zip_path, engine_python, out_json, *clips = script_arguments()
    install_addon(zip_path, engine_python)
    time_clip(clips[0])  # warms the engine
    results = {"blender": bpy.app.version_string, "clips": [time_clip(clip) for clip in clips]}
    Path(out_json).write_text(json.dumps(results, indent=2))
