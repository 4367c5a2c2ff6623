"""Files of joint positions and markers, made from a motion whose truth is known, and how near a fit comes to it."""

import pickle

import numpy as np

from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from surefoot.core.motion.skeleton import JOINT, PARENTS
from surefoot.core.motion.transforms import normalise
from tests.clips import smpl_parameters, write_npz

LIMB_ENDS = [JOINT[f"{side}_{part}"] for part in ("knee", "ankle", "elbow", "wrist") for side in ("left", "right")]

# Each point has a joint, and the left side's offset from it in centimetres. These are not the reader's own offsets.
KEYPOINTS = {
    "Hip": ("hip", (1, 1, 0)),
    "Knee": ("knee", (0, 0, 0)),
    "Ankle": ("ankle", (0, 0, 0)),
    "BigToe": ("ankle", (4, -5, 17)),
    "SmallToe": ("ankle", (9, -5, 12)),
    "Heel": ("ankle", (-1, -5, -6)),
    "Shoulder": ("shoulder", (0, 0, 0)),
    "Elbow": ("elbow", (0, 0, 0)),
    "Wrist": ("wrist", (0, 0, 0)),
    "Eye": ("head", (3, 5, 8)),
    "Ear": ("head", (7, 3, -1)),
}
GAIT_MARKERS = {
    "ASI": ("pelvis", (12, 0, 7)),
    "PSI": ("pelvis", (5, 1, -12)),
    "THI": ("hip", (9, -25, 0)),
    "KNE": ("knee", (6, 0, 0)),
    "TIB": ("knee", (4, -22, -2)),
    "ANK": ("ankle", (4, 0, 0)),
    "HEE": ("ankle", (-2, -3, -7)),
    "TOE": ("ankle", (4, -3, 12)),
    "SHO": ("collar", (12, 11, -1)),
    "ELB": ("elbow", (0, 4, 0)),
    "WRA": ("wrist", (0, 0, 4)),
    "WRB": ("wrist", (0, 0, -4)),
    "FIN": ("wrist", (8, 2, 0)),
    "FHD": ("head", (6, 9, 8)),
    "BHD": ("head", (6, 7, -8)),
}
CENTRAL = {
    "Hip": ("pelvis", (0, -8, 0)),
    "Spine": ("spine2", (0, -3, 0)),
    "Neck": ("neck", (0, 0, 0)),
    "Nose": ("head", (0, 2, 10)),
    "Head": ("head", (0, 13, 0)),
    "C7": ("neck", (0, 1, -7)),
    "CLAV": ("neck", (0, -6, 8)),
}
POSE2SIM = [side + part for side in "RL" for part in list(KEYPOINTS)[:9]] + ["Neck", "Head", "Nose"]
PLUG_IN_GAIT = [side + part for side in "RL" for part in GAIT_MARKERS] + ["C7", "CLAV"]
HUMAN36M = [
    "Hip",
    *(side + part for side in "RL" for part in ("Hip", "Knee", "Ankle")),
    *("Spine", "Neck", "Nose", "Head"),
    *(side + part for side in "LR" for part in ("Shoulder", "Elbow", "Wrist")),
]
COCO = ["Nose", *(s + p for p in ("Eye", "Ear", "Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle") for s in "LR")]


def place_points(motion, names, up="Y"):
    """(T, M, 3) in metres."""
    joints, world = (motion.turned(Y_UP_TO_Z_UP.T) if up == "Y" else motion).in_world()
    points = []
    for name in names:
        part, offset = CENTRAL.get(name) or (KEYPOINTS | GAIT_MARKERS)[name[1:]]
        joint = JOINT[part if part in JOINT else f"{'left' if name[0] == 'L' else 'right'}_{part}"]
        offset = np.multiply(offset, [-1 if name[0] == "R" else 1, 1, 1]) / 100 * motion.skeleton.size
        points.append(joints[:, joint] + world[:, joint] @ offset)
    return np.stack(points, axis=1)


def y_up_joints(motion):
    return motion.turned(Y_UP_TO_Z_UP.T).in_world()[0]


def make_trc(points, names, fps=30, unit="m"):
    """The text, with empty cells for NaN."""
    lines = [
        "PathFileType\t4\t(X/Y/Z)\twalk.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames",
        f"{fps:.2f}\t{fps:.2f}\t{len(points)}\t{len(names)}\t{unit}\t{fps:.2f}\t1\t{len(points)}",
        "Frame#\tTime\t" + "\t\t\t".join(names) + "\t\t",
        "\t\t" + "\t".join(f"{axis}{number + 1}" for number in range(len(names)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(points.reshape(len(points), -1)):
        cells = ("" if np.isnan(value) else f"{value:.5f}" for value in row)
        lines.append("\t".join([str(frame + 1), f"{frame / fps:.4f}", *cells]))
    return "\n".join(lines) + "\n"


def make_humanml_features(motion):
    """(T - 1, 263). The rotations, velocities and contacts, which repeat what the positions say, are left zero."""
    joints = y_up_joints(motion)
    joints -= joints[0, 0] * [1, 0, 1]
    left = joints[:, JOINT["left_hip"]] - joints[:, JOINT["right_hip"]]
    yaw = np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))
    to_facing = rotvec_to_matrix(np.outer(yaw[0] - yaw, [0, 1, 0]))
    local = rotate(to_facing[:, None], joints - joints[:, :1] * [1, 0, 1])[:-1].reshape(len(joints) - 1, -1)
    steps = rotate(to_facing[1:], np.diff(joints[:, 0], axis=0))[:, [0, 2]]
    return np.pad(np.column_stack([-np.diff(yaw) / 2, steps, local[:, 1], local[:, 3:]]), ((0, 0), (0, 196)))


def write_mdm(path, motions):
    padded = np.zeros((len(motions), 22, 3, max(map(len, motions))), np.float32)
    for sample, motion in zip(padded, motions, strict=True):
        sample[..., : len(motion)] = np.moveaxis(y_up_joints(motion), 0, -1)
    np.save(path, {"motion": padded, "lengths": np.array([len(m) for m in motions]), "text": ["walk"] * len(motions)})
    return path


def write_kimodo(path, motion):
    """On SOMA's 30 joints. Those that SMPL lacks repeat the nearest that it has."""
    joints, world = motion.turned(Y_UP_TO_Z_UP.T).in_world()
    order = [0, 3, 6, 9, 12, 12, 15, 15, 15, 15, 13, 16, 18, 20, 20, 20, 14, 17, 19, 21, 21, 21]
    order += [1, 4, 7, 10, 2, 5, 8, 11]
    return write_npz(path, posed_joints=joints[:, order], global_rot_mats=world[:, order])


def write_aist(path, motion):
    poses, translation = smpl_parameters(motion, np.array([0, -0.24, 0.03]), y_up=True)
    poses = np.pad(poses.reshape(-1, 66), ((0, 0), (0, 6)))
    path.write_bytes(
        pickle.dumps({"smpl_poses": poses, "smpl_trans": 93 * translation, "smpl_scaling": np.array([93])})
    )
    return path


def measure_fit(fitted, truth):
    """Each joint's distance (T, 22) in millimetres, and the twist (T, 8) in degrees of each limb's bones."""
    (joints, world), (true_joints, true_world) = fitted.in_world(), truth.in_world()
    bones = [PARENTS[joint] for joint in LIMB_ENDS]
    turns = matrix_to_rotvec(transpose(true_world[:, bones]) @ world[:, bones])
    twist = (turns * normalise(truth.skeleton.offsets[LIMB_ENDS])).sum(-1)
    return 1000 * np.linalg.norm(joints - true_joints, axis=-1), np.degrees(abs(twist))
