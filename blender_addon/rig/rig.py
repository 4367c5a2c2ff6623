"""A copy of what matters in an armature's rest pose. It holds no Blender data, so it outlives an undo."""

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object

from .names import find_joint_bones

REST_ORIGIN_KEY = "surefoot_rest_origin"
"""An armature's optional custom property: where in it the origin of SMPL's rest space lies."""


@dataclass(frozen=True)
class Bone:
    """`parent` indexes `Rig.bones`, or is None. `rest` (4, 4) is in armature space."""

    name: str
    parent: int | None
    rest: np.ndarray = field(compare=False)
    path: str
    rotation_mode: str
    connected: bool
    inherits_rotation: bool
    local_location: bool


@dataclass(frozen=True)
class Rig:
    """`bones` are the 22 joints' bones and all their ancestors, parents first; `joints` gives each joint's index."""

    bones: tuple[Bone, ...]
    joints: tuple[int, ...]
    rest_origin: tuple[float, ...]

    @classmethod
    def of(cls, armature: Object) -> "Rig":
        joint_bones = [armature.pose.bones[name] for name in find_joint_bones(armature.pose.bones.keys())]
        lineages = (link for bone in joint_bones for link in (*reversed(bone.parent_recursive), bone))
        chain = {bone.name: bone for bone in lineages}
        index = {name: position for position, name in enumerate(chain)}
        bones = tuple(
            Bone(
                name=name,
                parent=index[bone.parent.name] if bone.parent else None,
                rest=np.array(bone.bone.matrix_local),
                path=bone.path_from_id(),
                rotation_mode=bone.rotation_mode,
                connected=bool(bone.parent and bone.bone.use_connect),
                inherits_rotation=bone.bone.use_inherit_rotation,
                local_location=bone.bone.use_local_location,
            )
            for name, bone in chain.items()
        )
        rest_origin = tuple(armature.data.get(REST_ORIGIN_KEY, (0.0, 0.0, 0.0)))
        return cls(bones, tuple(index[bone.name] for bone in joint_bones), rest_origin)

    @property
    def joint_rests(self) -> np.ndarray:
        """(22, 4, 4) in armature space."""
        return np.array([self.bones[index].rest for index in self.joints])
