"""Times pushing inside Blender, through the installed add-on. Arguments: ZIP CLIP OUT_JSON.

OUT_JSON gets `steps` (a second, for one and for two staggering characters), `mishaps` and `crowd` (frames a second, for
random hits among props and for characters who walk into each other), `drag_s` (each drag's wait until the
first frame of its response is posed; drawing it is left out), and the seconds beyond the simulation that a bake of the
whole clip takes: `bake_s` after a preview, `cold_bake_s` when the clip has yet to be read.
"""

import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parents[2]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments

PUSH_FRAME, STEPS, ROUNDS, DRAGS = 31, 60, 4, 10
MISHAPS, CROWD = 36, 8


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


def frames_a_second(scenes):
    frames = []
    seconds = processor_seconds(lambda: frames.extend(len(react(each, extend=True).motions[0]) for each in scenes))
    return sum(frames) / seconds


def make_box(size, centre):
    vertices, triangles = make_box_mesh(size)
    return Collider(vertices + centre, triangles)


def list_mishaps():
    """A standing or walking character, hit from the side: in the open, or toward a wall, a table, stairs or a ledge."""
    clips, random = (generate_walk(5, stands_for=5), generate_walk(7, stands_for=0)[60:]), np.random.default_rng(0)
    top = make_box((8, 40, 2), (-3.2, 0, -1))
    places = (
        ([], 0),
        ([make_box((0.2, 40, 2.4), (0.9, 0, 1.2))], 0),
        ([make_box((0.8, 40, 0.75), (1.2, 0, 0.375))], 0),
        ([top, *(make_box((0.28, 40, 2), (0.94 + 0.28 * step, 0, -1.17 - 0.17 * step)) for step in range(7))], -1.36),
        ([top], -1),
    )
    for number in range(MISHAPS):
        (colliders, floor), joint = places[number % 5], random.choice(["spine3", "pelvis", "head", "right_knee"])
        newtons = random.uniform(300, 1750) * (1 if joint in ("spine3", "pelvis") else 0.3)
        push = Push(PUSH_FRAME, str(joint), (newtons, 0, 0))
        yield Scene([Character(clips[number % 3 // 2])], [push], colliders=colliders, floor_height=floor, seed=number)


def make_crowd():
    """They walk in from all round, and meet in the middle."""
    walk = generate_walk(8, stands_for=0)[60:]
    walk = walk.shifted([0.25, 0, 0] - walk.root[70] * [1, 1, 0])
    return Scene([Character(walk.turned(yaw_matrix(2 * np.pi * index / CROWD))) for index in range(CROWD)])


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

    from blender_addon.engine.local import require_mujoco

    require_mujoco()
    from blender_addon.core.drop.simulation import react
    from blender_addon.core.drop.walk import generate_walk
    from blender_addon.core.motion.rotations import yaw_matrix
    from blender_addon.core.scene.colliders import Collider, make_box_mesh
    from blender_addon.core.scene.description import Character, Push, Scene
    from blender_addon.push.baking import bake_response
    from blender_addon.push.preview import live
    from blender_addon.push.simulation import SimulationCache
    from blender_addon.steps import run_to_end

    steps = [steps_a_second(pushed_characters(clip_path, count)) for count in (1, 2)]
    one = pushed_characters(clip_path, 1)
    drags = [drag_seconds(one, 200 + 30 * index) for index in range(DRAGS)]
    bakes = {"bake_s": bake_seconds(one, True), "cold_bake_s": bake_seconds(pushed_characters(clip_path, 1), False)}
    rates = {"mishaps": frames_a_second(list(list_mishaps())), "crowd": frames_a_second([make_crowd()])}
    Path(out_json).write_text(json.dumps({"steps": steps, **rates, "drag_s": drags, **bakes}, indent=2))
