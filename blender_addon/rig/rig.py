"""A snapshot of an armature's rest pose and bone mapping. It holds no Blender data, so it survives an undo."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter

import numpy as np
from bpy.types import Object, PoseBone

from ..core.errors import SurefootError
from ..core.motion.skeleton import JOINT
from ..core.rigs.hierarchy import BoneHierarchy, BoneMap
from ..core.rigs.limb_ends import adopt_bones
from ..core.rigs.mapping import BoneMappingError, find_joints
from ..core.rigs.names import LIMBS
from ..core.scene.body import SIDES
from . import rigify
from .bone_map import CHOOSE_BONES, read_chosen_bones
from .bone_skin import survey_skin
from .constraints import Switch, list_cyclic_constraints, list_release_switches

REST_ORIGIN_KEY = "surefoot_rest_origin"
"""A custom property of the armatures that Surefoot makes: the origin of SMPL's rest space, in armature space."""
_MOST_REMEMBERED = 16
_found_joints: dict[tuple[object, ...], BoneMap] = {}


@dataclass(frozen=True)
class RigBone:
    """`parent` indexes `Rig.bones`, or is None. `rest` (4, 4) is in armature space."""

    name: str
    parent: int | None
    rest: np.ndarray = field(compare=False)
    tail: np.ndarray = field(compare=False)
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
            tail=np.array(bone.bone.tail_local),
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
    body: the joints' bones and their ancestors, as (name, parent's name). Without controls these are all of `bones`,
        though a foot that hangs from the root has its shin for a parent here.
    joint_names: each joint's bone, or None where the rig has no such joint.
    controls: the bones to key instead, if constraints drive the body's.
    released: in a rig without such controls, what turns off the constraints on `bones`, such as IK.
    lags: its constraints form a cycle, so a pose depends on the frames that were played before it.
    """

    bones: tuple[RigBone, ...]
    body: tuple[tuple[str, str | None], ...]
    joint_names: tuple[str | None, ...]
    controls: rigify.RigifyControls | None
    rest_origin: tuple[float, ...] | None
    released: tuple[Switch, ...] = ()
    lags: bool = False

    @classmethod
    def from_armature(cls, armature: Object) -> "Rig":
        tree = read_bone_tree(armature)
        try:
            joints = _recall_joints(tree, read_chosen_bones(armature, tree.names))
        except BoneMappingError as error:
            raise SurefootError(f"{error} {CHOOSE_BONES}") from None
        adopted = adopt_bones(tree, joints)
        ends = (*(bone for bone in joints if bone is not None), *adopted)
        used = sorted({link for bone in ends for link in (bone, *tree.ancestors(bone))})
        name_of: dict[int | None, str] = dict(enumerate(tree.names))
        parents = {tree.names[bone]: name_of.get(adopted.get(bone, tree.parents[bone])) for bone in used}
        body = tuple((_sort_parents_first(parents) if adopted else parents).items())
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
        released = () if controls else list_release_switches(armature, chain)
        lags = bool(list_cyclic_constraints(armature, chain))
        return cls(bones, body, joint_names, controls, None if origin is None else tuple(origin), released, lags)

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
        bones = [self.bones[index] for index in self.body_bones]
        return _make_tree(dict(self.body), [bone.rest for bone in bones], [bone.tail for bone in bones])

    @property
    def missing_ends(self) -> list[str]:
        """The wrists and ankles that have no bone, and so cannot turn."""
        ends = (f"{side}_{limb[-1]}" for side in SIDES for limb in LIMBS)
        return [joint for joint in ends if self.joint_names[JOINT[joint]] is None]

    @property
    def adopted(self) -> set[int]:
        """The indices in `bones` of those whose parent in the body is not their own."""
        own = {bone.name: None if bone.parent is None else self.bones[bone.parent].name for bone in self.bones}
        return {self.index[name] for name, parent in self.body if parent != own[name]}

    @property
    def joints(self) -> BoneMap:
        """For each joint, the index of its bone in `tree`."""
        return tuple(None if name is None else self.tree.names.index(name) for name in self.joint_names)


def _recall_joints(tree: BoneHierarchy, chosen: dict[str, int]) -> BoneMap:
    """`find_joints`, which a job would otherwise repeat at each of its checks for an edit."""
    arrays = (tree.rests, tree.tails, *(tree.skin or ()))
    key = tree.names, tree.parents, tuple(chosen.items()), *(np.asarray(each).tobytes() for each in arrays)
    if key not in _found_joints:
        if len(_found_joints) >= _MOST_REMEMBERED:
            _found_joints.clear()
        _found_joints[key] = find_joints(tree, chosen)
    return _found_joints[key]


def read_bone_tree(armature: Object) -> BoneHierarchy:
    """The tree of all bones that could be a joint."""
    bones = armature.data.bones
    if rigify.is_generated(armature):
        parents = rigify.find_body_parents(armature)
    else:
        parents = {bone.name: bone.parent and bone.parent.name for bone in bones}
    parents = _sort_parents_first(parents)
    rests, tails = (
        [np.array(getattr(bones[name], place)) for name in parents] for place in ("matrix_local", "tail_local")
    )
    return replace(_make_tree(parents, rests, tails), skin=survey_skin(armature, tuple(parents)))


def _sort_parents_first(parents: dict[str, str | None]) -> dict[str, str | None]:
    order = TopologicalSorter({name: [parent] if parent else [] for name, parent in parents.items()}).static_order()
    return {name: parents[name] for name in order}


def _make_tree(parents: dict[str, str | None], rests: list[np.ndarray], tails: list[np.ndarray]) -> BoneHierarchy:
    index = {name: position for position, name in enumerate(parents)}
    return BoneHierarchy(
        tuple(parents),
        tuple(index.get(parent or "") for parent in parents.values()),
        np.reshape(rests, (-1, 4, 4)),
        np.reshape(tails, (-1, 3)),
    )
