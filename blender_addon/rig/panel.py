"""The Bones panel, which shows the bone that was found for each joint and lets the user choose another."""

from bpy.types import Context, Panel

from ..core.errors import SurefootError
from ..core.motion.skeleton import ANCESTRY, JOINT, JOINT_NAMES
from ..core.rigs.hierarchy import BoneMap
from ..core.rigs.mapping import REQUIRED_JOINTS, find_joints, guess_joints
from ..ui.selection import get_active_armature, require_armature
from ..ui.sidebar import RestoreSubpanel, draw_paragraph
from .bone_map import format_bone, read_chosen_bones
from .rig import read_bone_tree

_ORDER = sorted(
    JOINT_NAMES,
    key=lambda joint: (
        joint.rpartition("_")[0],
        ANCESTRY[JOINT[joint], JOINT["spine3"]] > 0 and "_" in joint,
        ANCESTRY[JOINT[joint]].sum(),
    ),
)
"""The trunk, then each side's leg and arm."""


class SUREFOOT_PT_bones(RestoreSubpanel, Panel):
    bl_label = "Bones"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = get_active_armature(context)
        return bool(armature and armature.mode != "EDIT")

    def draw(self, context: Context) -> None:
        armature = require_armature(context)
        found: BoneMap = (None,) * len(JOINT_NAMES)
        tree = read_bone_tree(armature)
        try:
            chosen = read_chosen_bones(armature, tree.names)
            found, _ = guess_joints(tree, chosen)
            find_joints(tree, chosen)
        except SurefootError as error:
            draw_paragraph(self.layout.box(), context, str(error), "ERROR")
        for joint in _ORDER:
            bone, column = found[JOINT[joint]], self.layout.column(align=True)
            column.alert = bone is None and joint in REQUIRED_JOINTS
            column.label(text=f"{format_bone(joint)}: {'none' if bone is None else tree.names[bone]}", translate=False)
            column.prop_search(armature.surefoot_bones, joint, armature.data, "bones", text="")


CLASSES = (SUREFOOT_PT_bones,)
