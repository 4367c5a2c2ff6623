"""The names and hierarchies of common rigs, laid out on any body. It needs numpy alone, so it also runs in Blender.

A chain is `PARENT: BONE=PLACE ...`, each bone the child of the one before. A place is a joint, or `A~B` for a bone that
is no joint and lies halfway between two (`A~A`: on one). A chain with `*` is made for each side.
"""

from typing import NamedTuple

import numpy as np

_FINGERS = ("Index", "Middle", "Ring", "Pinky", "Thumb")


def _fingers(hand, pattern, bones=(1, 2, 3), fingers=_FINGERS):
    """A chain from `hand` for each finger. `pattern` takes the finger's name and the bone's."""
    return [f"{hand}: " + " ".join(f"{pattern.format(name, bone)}=wrist~wrist" for bone in bones) for name in fingers]


_MIXAMO_LIMBS = (
    "Hips: *UpLeg=hip *Leg=knee *Foot=ankle *ToeBase=foot *Toe_End=foot~foot",
    "Spine2: *Shoulder=collar *Arm=shoulder *ForeArm=elbow *Hand=wrist",
    *_fingers("*Hand", "*Hand{}{}", (1, 2, 3, 4)),
)
_UNREAL = (
    "pelvis: thigh_*=hip calf_*=knee foot_*=ankle ball_*=foot",
    "thigh_*: thigh_twist_01_*=hip~knee",
    "calf_*: calf_twist_01_*=knee~ankle",
    "clavicle_*: upperarm_*=shoulder lowerarm_*=elbow hand_*=wrist",
    *_fingers("hand_*", "{}_0{}_*", fingers=[name.lower() for name in _FINGERS]),
    "upperarm_*: upperarm_twist_01_*=shoulder~elbow",
    "lowerarm_*: lowerarm_twist_01_*=elbow~wrist",
    "root: ik_foot_root=floor",
    "ik_foot_root: ik_foot_*=ankle~ankle",
    "root: ik_hand_root=floor ik_hand_gun=right_wrist~right_wrist",
    "ik_hand_gun: ik_hand_*=wrist~wrist",
)
_WORDS, _LETTERS = ("Left", "Right"), ("L", "R")

# A prefix, the sides, and the chains.
KINDS = {
    "mixamo": ("mixamorig12:", _WORDS, (
        ": Hips=pelvis Spine=spine1 Spine1=spine2 Spine2=spine3 Neck=neck Head=head HeadTop_End=head~head",
        *_MIXAMO_LIMBS)),
    "unreal_4": ("", ("l", "r"), (
        ": root=floor pelvis=pelvis spine_01=spine1 spine_02=spine2 spine_03=spine3 neck_01=neck head=head",
        "spine_03: clavicle_*=collar", *_UNREAL)),
    "unreal_5": ("", ("l", "r"), (
        ": root=floor pelvis=pelvis spine_01=pelvis~spine1 spine_02=spine1 spine_03=spine2 spine_04=spine2~spine3"
        " spine_05=spine3 neck_01=neck neck_02=neck~head head=head",
        "spine_05: clavicle_*=collar", *_UNREAL)),
    "vroid": ("J_Bip_", _LETTERS, (
        ": Root=floor C_Hips=pelvis C_Spine=spine1 C_Chest=spine2 C_UpperChest=spine3 C_Neck=neck C_Head=head",
        "C_Hips: *_UpperLeg=hip *_LowerLeg=knee *_Foot=ankle *_ToeBase=foot",
        "C_UpperChest: *_Shoulder=collar *_UpperArm=shoulder *_LowerArm=elbow *_Hand=wrist",
        *_fingers("*_Hand", "*_{}{}", fingers=("Index", "Middle", "Ring", "Little", "Thumb")))),
    "character_creator": ("CC_Base_", _LETTERS, (
        ": BoneRoot=floor Hip=pelvis~pelvis Waist=spine1 Spine01=spine2 Spine02=spine3 NeckTwist01=neck"
        " NeckTwist02=neck~head Head=head",
        "Hip: Pelvis=pelvis",
        "Pelvis: *_Thigh=hip *_Calf=knee *_Foot=ankle *_ToeBase=foot",
        "*_Foot: *_ToeBaseShareBone=foot~foot",
        "*_Calf: *_KneeShareBone=knee~knee",
        "*_Thigh: *_ThighTwist01=hip~hip *_ThighTwist02=hip~knee",
        "Spine02: *_Clavicle=collar *_Upperarm=shoulder *_Forearm=elbow *_Hand=wrist",
        *_fingers("*_Hand", "*_{}{}", fingers=("Index", "Mid", "Ring", "Pinky", "Thumb")))),
    "daz": ("", ("l", "r"), (
        ": hip=pelvis~pelvis abdomenLower=spine1 abdomenUpper=spine2 chestLower=spine2~spine3 chestUpper=spine3"
        " neckLower=neck neckUpper=neck~head head=head",
        "hip: pelvis=pelvis",
        "pelvis: *ThighBend=hip *ThighTwist=hip~knee *Shin=knee *Foot=ankle *Toe=foot",
        "chestUpper: *Collar=collar *ShldrBend=shoulder *ShldrTwist=shoulder~elbow *ForearmBend=elbow"
        " *ForearmTwist=elbow~wrist *Hand=wrist",
        *_fingers("*Hand", "*{}{}", fingers=("Index", "Mid", "Ring", "Pinky", "Thumb")))),
    "biovision": ("Zo\u00eb's \"take\" \u821e_", _WORDS, (
        ": Hips=pelvis Chest=spine1 Chest2=spine2 Chest3=spine3 Neck=neck Head=head",
        "Hips: *Hip=hip *Knee=knee *Ankle=ankle *Toe=foot",
        "Chest3: *Collar=collar *Shoulder=shoulder *Elbow=elbow *Wrist=wrist *Finger=wrist~wrist")),
    "neuron": ("", _WORDS, (
        ": Hips=pelvis Spine=spine1 Spine1=spine2 Spine2=spine3 Neck=neck Neck1=neck~head Head=head",
        "Hips: *UpLeg=hip *Leg=knee *Foot=ankle *ToeBase=foot", _MIXAMO_LIMBS[1],
        *(f"*Hand: *InHand{name}=wrist~wrist" for name in _FINGERS[:4]),
        *(chain for name in _FINGERS[:4] for chain in _fingers(f"*InHand{name}", "*Hand{}{}", fingers=[name])),
        *_fingers("*Hand", "*Hand{}{}", fingers=["Thumb"]))),
    # These lack joints, or hang them from others.
    "least_vrm": ("", ("left", "right"), (
        ": hips=pelvis spine=spine1 head=head",
        "hips: *UpperLeg=hip *LowerLeg=knee *Foot=ankle",
        "spine: *UpperArm=shoulder *LowerArm=elbow *Hand=wrist *IndexProximal=wrist~wrist")),
    "no_toes": ("", _WORDS, (
        ": Hips=pelvis Spine=spine1 Spine2=spine3 Neck=neck Head=head",
        "Hips: *UpLeg=hip *Leg=knee *Foot=ankle", *_MIXAMO_LIMBS[1:])),
    "max_biped": ("Bip01 ", _LETTERS, (
        ": Pelvis=pelvis Spine=spine1 Spine1=spine2 Spine2=spine3 Neck=neck Head=head",
        "Spine: *.Thigh=hip *.Calf=knee *.Foot=ankle *.Toe0=foot",
        "Neck: *.Clavicle=collar *.UpperArm=shoulder *.Forearm=elbow *.Hand=wrist",
        *_fingers("*.Hand", "*.Finger{}{}", ("", 1, 2), range(5)))),
}  # fmt: skip
COMPLETE = list(KINDS)[:8]


class Link(NamedTuple):
    """It turns with the joint `start`, and `joint` is set if it is that joint."""

    name: str
    parent: int | None
    start: str
    end: str
    joint: str | None


def links_of(kind, joint_names):
    prefix, sides, chains = KINDS[kind]
    links = []
    for chain in chains:
        for side, mark in list(zip(("left_", "right_"), sides, strict=True))[: 1 + ("*" in chain)]:
            parent, bones = chain.replace("*", mark).split(":")
            parent = [link.name for link in links].index(prefix + parent) if parent else None
            for name, place in (bone.split("=") for bone in bones.split()):
                ends = [side + end if side + end in joint_names else end for end in place.split("~")]
                joint = ends[0] if len(ends) == 1 and place != "floor" else None
                links.append(Link(prefix + name, parent, ends[0], ends[-1], joint))
                parent = len(links) - 1
    return links


def laid_out(links, joint_names, positions, rotations):
    """Each bone's head (T, B, 3) and turn (T, B, 3, 3), from the joints'. A bone on the `floor` stays at the origin."""
    positions = np.concatenate([positions, np.zeros_like(positions[:, :1])], axis=1)
    rotations = np.concatenate([rotations, np.broadcast_to(np.eye(3), rotations[:, :1].shape)], axis=1)
    starts, ends = ([[*joint_names, "floor"].index(link[field]) for link in links] for field in (2, 3))
    return (positions[:, starts] + positions[:, ends]) / 2, rotations[:, starts]


def a_pose(joint_names):
    """(22, 3) rotation vectors: arms down, elbows bent, and legs apart over level feet."""
    degrees = np.zeros((len(joint_names), 3))
    for side, sign in (("left", 1), ("right", -1)):
        for part, turn in (
            ("shoulder", (0, 0, -45)),
            ("elbow", (0, -30, 0)),
            ("hip", (0, 0, 9)),
            ("ankle", (0, 0, -9)),
        ):
            degrees[joint_names.index(f"{side}_{part}")] = sign * np.array(turn)
    return np.radians(degrees)
