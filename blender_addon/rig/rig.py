"""A snapshot of an armature's rest pose and bone mapping. It holds no Blender data, so it survives an undo."""

from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter

import numpy as np
from bpy.types import Object, PoseBone

from ..core.errors import SurefootError
from ..core.motion.skeleton import JOINT
from ..core.rigs.hierarchy import BoneHierarchy, BoneMap
from ..core.rigs.mapping import BoneMappingError, find_joints
from . import rigify
from .bone_map import CHOOSE_BONES, read_chosen_bones

REST_ORIGIN_KEY = "surefoot_rest_origin"
"""A custom property of the armatures that Surefoot makes: the origin of SMPL's rest space, in armature space."""


@dataclass(frozen=True)
class RigBone:
    """`parent` indexes `Rig.bones`, or is None. `rest` (4, 4) is in armature space."""

    name: str
    parent: int | None
    rest: np.ndarray = field(compare=False)
    path: str
    rotation_mode: str
    connected: bool
    inherits_rotation: bool
    local_location: bool

    @classmethod
    def from_pose_bone(cls, bone: PoseBone, index: dict[str, int]) -> "RigBone":
        return cls(
            name=bone.name,
            parent=index[bone.parent.name] if bone.parent else None,
            rest=np.array(bone.bone.matrix_local),
            path=bone.path_from_id(),
            rotation_mode=bone.rotation_mode,
            connected=bool(bone.parent and bone.bone.use_connect),
            inherits_rotation=bone.bone.use_inherit_rotation,
            local_location=bone.bone.use_local_location,
        )


@dataclass(frozen=True)
class Rig:
    """The bones of an armature that Surefoot reads or keys.

    bones: those bones and their ancestors, parents first.
    body: the joints' bones and their ancestors, as (name, parent's name). Without controls these are all of `bones`.
    joint_names: each joint's bone, or None where the rig has no such joint.
    controls: the bones to key instead, if constraints drive the body's.
    """

    bones: tuple[RigBone, ...]
    body: tuple[tuple[str, str | None], ...]
    joint_names: tuple[str | None, ...]
    controls: rigify.RigifyControls | None
    rest_origin: tuple[float, ...] | None

    @classmethod
    def from_armature(cls, armature: Object) -> "Rig":
        tree = read_bone_tree(armature)
        try:
            joints = find_joints(tree, read_chosen_bones(armature, tree.names))
        except BoneMappingError as error:
            raise SurefootError(f"{error} {CHOOSE_BONES}") from None
        used = sorted({link for bone in joints if bone is not None for link in (bone, *tree.ancestors(bone))})
        name_of: dict[int | None, str] = dict(enumerate(tree.names))
        body = tuple((tree.names[bone], name_of.get(tree.parents[bone])) for bone in used)
        joint_names, controls = tuple(name_of.get(bone) for bone in joints), None
        if rigify.is_generated(armature):
            spine = [tree.names[bone] for bone in tree.between(joints[0], joints[JOINT["spine3"]] or 0)]
            controls = rigify.find_controls(armature, joint_names, spine)

        wanted = map(
            armature.pose.bones.get, dict((*body, *(controls.following + controls.snapped if controls else ())))
        )
        chain = {link.name: link for bone in wanted for link in (*reversed(bone.parent_recursive), bone)}
        index = {name: position for position, name in enumerate(chain)}
        origin = armature.data.get(REST_ORIGIN_KEY)
        bones = tuple(RigBone.from_pose_bone(bone, index) for bone in chain.values())
        return cls(bones, body, joint_names, controls, None if origin is None else tuple(origin))

    def offset(self, bone: RigBone) -> np.ndarray:
        """The bone's rest pose (4, 4), relative to its parent's."""
        return bone.rest if bone.parent is None else np.linalg.inv(self.bones[bone.parent].rest) @ bone.rest

    @cached_property
    def index(self) -> dict[str, int]:
        return {bone.name: index for index, bone in enumerate(self.bones)}

    @cached_property
    def body_bones(self) -> list[int]:
        """For each bone of `tree`, its index in `bones`."""
        return [self.index[name] for name, _ in self.body]

    @cached_property
    def tree(self) -> BoneHierarchy:
        return _make_tree(dict(self.body), [self.bones[index].rest for index in self.body_bones])

    @property
    def joints(self) -> BoneMap:
        """For each joint, the index of its bone in `tree`."""
        return tuple(None if name is None else self.tree.names.index(name) for name in self.joint_names)


def read_bone_tree(armature: Object) -> BoneHierarchy:
    """The tree of all bones that could be a joint."""
    bones = armature.data.bones
    if rigify.is_generated(armature):
        parents = rigify.find_body_parents(armature)
    else:
        parents = {bone.name: bone.parent and bone.parent.name for bone in bones}
    order = TopologicalSorter({name: [parent] if parent else [] for name, parent in parents.items()}).static_order()
    parents = {name: parents[name] for name in order}
    return _make_tree(parents, [np.array(bones[name].matrix_local) for name in parents])


def _make_tree(parents: dict[str, str | None], rests: list[np.ndarray]) -> BoneHierarchy:
    index = {name: position for position, name in enumerate(parents)}
    return BoneHierarchy(
        tuple(parents), tuple(index.get(parent or "") for parent in parents.values()), np.reshape(rests, (-1, 4, 4))
    )
