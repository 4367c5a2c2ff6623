"""Times pushing inside Blender, through the installed add-on. Arguments: ZIP CLIP OUT_JSON.

OUT_JSON gets `steps` (a second, for one and for two staggering characters), `drag_s` (each drag's wait until the
first frame of its response is posed; drawing it is left out), and the seconds beyond the simulation that a bake of the
whole clip takes: `bake_s` after a preview, `cold_bake_s` when the clip has yet to be read.
"""

import json
import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments

PUSH_FRAME, STEPS, ROUNDS, DRAGS = 31, 60, 4, 10


def pushed_characters(clip, count):
    empty_scene()
    for index in range(count):
        bpy.ops.surefoot.import_motion(filepath=clip)
        bpy.context.view_layer.objects.active.location.x = 0.9 * index
        bpy.ops.surefoot.add_push(frame=PUSH_FRAME, force=(400, 0, 0))
    return bpy.context.scene


def idle_preview(scene):
    preview = live.start(scene)
    while not preview.is_idle:
        preview.run_time_slice()
    return preview


def processor_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def steps_a_second(scene):
    cache, seconds = SimulationCache(scene), []
    for seed in range(ROUNDS + 1):
        simulation = run_to_end(cache.update(seed)).simulation
        simulation.advance(PUSH_FRAME - 1)
        seconds.append(processor_seconds(lambda simulation=simulation: simulation.advance(PUSH_FRAME - 1 + STEPS)))
    return ROUNDS * STEPS / sum(seconds[1:])  # the first round loads the models


def drag_seconds(scene, newtons):
    """By the clock, with the longest wait for the timer and the frame's own time on screen before the response."""
    preview = idle_preview(scene)
    started = time.perf_counter()
    scene.surefoot.hits[0].newtons = newtons
    preview.play_from(PUSH_FRAME, held=True)
    time.sleep(live.IDLE_SECONDS)
    preview.run_time_slice()
    while scene.frame_current <= PUSH_FRAME or preview.scene_sim.simulation.frames_done < scene.frame_current:
        preview.run_time_slice()
    seconds = time.perf_counter() - started
    preview.end_playback()
    return seconds


def bake_seconds(scene, previewed):
    """The operator's own steps and the update after them, less those that simulate."""
    cache = idle_preview(scene).cache if previewed else SimulationCache(scene)
    live.stop()
    seconds, stage, last = 0.0, "", time.process_time()
    for status in bake_response(cache):
        now = time.process_time()
        seconds += (now - last) * (stage != "Simulating")
        stage, last = status.stage, now
    bpy.context.view_layer.update()
    return seconds + time.process_time() - last


if __name__ == "__main__":
    zip_path, clip_path, out_json = script_arguments()
    install_addon(zip_path, engine_python="")

    from blender_addon.push.baking import bake_response
    from blender_addon.push.preview import live
    from blender_addon.push.simulation import SimulationCache
    from blender_addon.steps import run_to_end

    steps = [steps_a_second(pushed_characters(clip_path, count)) for count in (1, 2)]
    one = pushed_characters(clip_path, 1)
    drags = [drag_seconds(one, 200 + 30 * index) for index in range(DRAGS)]
    bakes = {"bake_s": bake_seconds(one, True), "cold_bake_s": bake_seconds(pushed_characters(clip_path, 1), False)}
    Path(out_json).write_text(json.dumps({"steps": steps, "drag_s": drags, **bakes}, indent=2))
