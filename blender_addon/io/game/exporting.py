"""Writes a character and its takes as .glb or .fbx."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object, Scene
from mathutils import Matrix

from ...core.errors import SurefootError
from ...core.files import write_atomically
from ...core.motion.skeleton import JOINT
from ...core.motion.transforms import make_transforms
from ...rig.animation.curves import CurveChannel
from ...rig.checks import check_readable
from ...rig.reading import get_frame_rate, get_scene_unit
from ...rig.rig import Rig
from ...rig.skin import list_shaping_modifiers, list_skin_meshes
from .exporters import check_exporter, run_exporter
from .root_motion import RootMotion, move_root
from .skeleton import Parents, choose_bones, find_root, make_take_keys, part_bones, simplify_bones
from .stage import GameStage
from .takes import GameTake, sample_shape_keys, sample_take

TOLERANCE = 0.001
"""Metres. The user is told if a bone in the file is further than this from where the scene has it."""


def export_for_game(
    armature: Object, scene: Scene, path: Path, actions: Sequence[Action], root_motion: RootMotion
) -> tuple[int, list[str]]:
    """Returns the number of frames, and notes for the user. Without `actions`, the one take is what is shown."""
    check_exporter(suffix := path.suffix.lower())
    check_readable(armature)
    if bpy.context.mode not in ("OBJECT", "POSE"):
        raise SurefootError("A mesh or bone is being edited or painted. Switch to Object Mode or Pose Mode.")
    takes = [sample_take(armature, scene, action) for action in actions or [None]]
    meshes = list_skin_meshes(armature, scene)
    parents, world = choose_bones(armature, meshes), takes[0].world[0]
    rests = {bone.name: np.array(bone.matrix_local) for bone in armature.data.bones}
    if root_motion != "AS_ANIMATED":
        parents, rests, takes = _apply_root_motion(armature, scene, meshes, parents, rests, takes, root_motion)
    notes = [
        f"{obj.name} keeps its shape keys, so its modifier {modifiers[0].name} was left out."
        for obj in meshes
        if obj.data.shape_keys and (modifiers := list_shaping_modifiers(obj))
    ]
    unit = get_scene_unit(scene)
    with ExitStack() as cleanup:
        stage = GameStage(armature, scene, cleanup)
        copies = {obj: stage.add_mesh(obj) for obj in meshes}
        if suffix == ".glb" and (missing := stage.drop_missing_images()):  # FBX keeps their paths
            notes.append(f"Textures that cannot be read were left out, such as {missing[0]}.")
        with stage.show():
            simplify_bones(stage.armature, parents, rests)
            if suffix == ".fbx":
                part_bones(stage.armature)
            stage.armature.matrix_basis = Matrix.Scale(unit, 4) @ Matrix(world.tolist())  # the file is in metres
            world, start, worst = np.array(Matrix.Scale(1 / unit, 4) @ stage.armature.matrix_basis), 1, 0.0
            for take in takes:
                keys, error = make_take_keys(stage.armature, take, world, rests)
                stage.add_track(stage.armature, take.name, start, keys)
                if take.is_shown:
                    _add_shape_key_tracks(stage, scene, copies, take, start)
                start, worst = start + len(take.frames) + 1, max(worst, error * unit)
            stage.scene.frame_set(0)  # before every strip, so the file's own pose is the rest pose
            content = run_exporter(suffix)
    write_atomically(path, content)
    if worst > TOLERANCE:
        notes.append(f"Bones are up to {1000 * worst:.0f} mm off, because a game cannot shear them. Stretch them less.")
    return sum(len(take.frames) for take in takes), notes


def _apply_root_motion(
    armature: Object,
    scene: Scene,
    meshes: Sequence[Object],
    parents: Parents,
    rests: dict[str, np.ndarray],
    takes: list[GameTake],
    choice: RootMotion,
) -> tuple[Parents, dict[str, np.ndarray], list[GameTake]]:
    """Hangs all bones from one root. A rig that has none gets one, on the floor under the object's origin."""
    joints, world = Rig.from_armature(armature).joint_names, takes[0].world[0]
    pelvis, left, right, head = (str(joints[JOINT[name]]) for name in ("pelvis", "left_hip", "right_hip", "head"))
    if not (root := "root" if pelvis not in parents and "root" in parents else find_root(parents, pelvis, meshes)):
        taken = {name.lower() for name in rests}
        root = next(name for count in range(len(taken) + 1) if (name := "root" + "_motion" * count) not in taken)
        on_floor = make_transforms(np.eye(3), np.array([*world[:2, 3], scene.surefoot.floor_height]))
        place = np.linalg.inv(world) @ on_floor
        place[:3, :3] = Matrix(place.tolist()).to_3x3().normalized()
        place[:3, 0] *= np.sign(np.linalg.det(place))
        rests = rests | {root: place}
    parents = {name: parent or root for name, parent in parents.items()} | {root: None}
    landmarks, fps = (left, right, head), get_frame_rate(scene)
    return parents, rests, [move_root(take, choice, root, world @ rests[root], landmarks, fps) for take in takes]


def _add_shape_key_tracks(
    stage: GameStage, scene: Scene, copies: dict[Object, Object], take: GameTake, start: int
) -> None:
    for obj, copy in copies.items():
        if obj.data.shape_keys and obj.data.shape_keys.animation_data:
            values, keys = sample_shape_keys(obj, scene, take.frames), copy.data.shape_keys
            channels = (CurveChannel(block.path_from_id("value"), 0) for block in keys.key_blocks)
            if np.ptp(values, axis=0).any():
                stage.add_track(keys, take.name, start, dict(list(zip(channels, values.T, strict=True))[1:]))
