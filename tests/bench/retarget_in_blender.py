"""Arguments: ZIP ENGINE_PYTHON RESULT CHARACTERS CLIP..."""

import json
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

sys.path += [str(Path(__file__).parents[1] / "blender_addon/inside"), str(Path(__file__).parents[2])]

from tools.in_blender.install import empty_scene, install_addon, script_arguments

zip_path, engine_python, result, characters, *clips = script_arguments()
install_addon(zip_path, engine_python)
vars(np).setdefault("bool", bool)  # Blender 3.4's importers need it

from retargeting import list_body_meshes, measure_retarget, read_limbs  # noqa: E402

from blender_addon.bake.records import RESTORED  # noqa: E402
from blender_addon.bake.takes import discard_take  # noqa: E402
from blender_addon.core.formats import read_capture  # noqa: E402
from blender_addon.core.rigs.mapping import find_joints  # noqa: E402
from blender_addon.rig.rig import read_bone_tree  # noqa: E402

SCRATCH = Path(result).parent


def open_character(path):
    empty_scene()
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
        bpy.ops.object.mode_set(mode="OBJECT")
    elif path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:
        bpy.ops.import_scene.gltf(filepath=str(shutil.copyfile(path, SCRATCH / "character.glb")))
    return next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")


def time_call(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def measure_clip(target, clip):
    scene, motion = bpy.context.scene, read_capture(clip).motion
    scene.render.fps, scene.render.fps_base = round(motion.fps), 1
    bpy.ops.surefoot.import_motion(filepath=clip)
    source = bpy.context.view_layer.objects.active
    first = round(source.animation_data.action.frame_range[0])
    frames = range(first, first + len(motion))
    bpy.context.view_layer.objects.active = target
    seconds = time_call(lambda: bpy.ops.surefoot.retarget(source=source.name))
    figures, _ = measure_retarget(read_limbs(source, frames), target, frames)
    bpy.data.batch_remove([source, *source.children])
    discard_take(target, RESTORED)
    return figures._asdict() | {"seconds": seconds, "restore_seconds": time_call(bpy.ops.surefoot.restore)}


def is_pushed(target):
    before = read_limbs(target, [30])
    bpy.ops.surefoot.add_push(frame=15)
    bpy.ops.surefoot.bake()
    bpy.context.scene.surefoot.hits.clear()
    return bool(np.abs(read_limbs(target, [30]) - before).max() > 0.01)


runs, recognised, pushed = {}, {}, {}
for path in sorted(each for each in Path(characters).iterdir() if each.suffix != ".tsv"):
    tree = read_bone_tree(armature := open_character(path))
    shuffled = replace(tree, names=tuple(np.random.default_rng(0).permutation(tree.names).tolist()))
    recognised[path.stem] = find_joints(shuffled) == find_joints(tree)
    for clip in clips if list_body_meshes(armature) else ():
        runs[f"{path.stem}, {Path(clip).stem}"] = measure_clip(armature, clip)
        if clip == clips[0]:
            pushed[path.stem] = is_pushed(armature)
checks = {"Recognised with its names shuffled": recognised, "Pushed": pushed}
Path(result).write_text(json.dumps([runs, checks]))
