"""The results of WHAM, TRAM, 4D-Humans and Meshcapade, written with the libraries that they write with."""

import base64
from collections import defaultdict
from dataclasses import replace

import joblib
import numpy as np

from surefoot.core.formats import meshcapade
from surefoot.core.motion.footage import Footage
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, matrix_to_rotvec, rotvec_to_matrix, yaw_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.motion.transforms import make_transforms

SMPL_PELVIS = np.array([0, -0.24, 0.03])
LENS = np.array([[np.hypot(1920, 1080), 0, 960], [0, np.hypot(1920, 1080), 540], [0, 0, 1]])
TO_CAMERA = rotvec_to_matrix(np.radians([15, 0, 0])) @ Y_UP_TO_Z_UP
CAMERA_PLACE = np.array([0.5, -9.0, 3.0])
COCO = {7: "left_elbow", 8: "right_elbow", 9: "left_wrist", 10: "right_wrist"}
COCO |= {13: "left_knee", 14: "right_knee", 15: "left_ankle", 16: "right_ankle"}


def seen(motion, frames):
    """In the space of a still camera that looks down by 15 degrees."""
    return motion[frames - frames[0]].shifted(-CAMERA_PLACE).turned(TO_CAMERA)


def with_hands(rotations):
    return np.concatenate([rotations, np.tile(np.eye(3), (len(rotations), 2, 1, 1))], axis=1).astype(np.float32)


def pixels(motion, footage=None):
    footage = footage or Footage(LENS, make_transforms(np.eye(3)[None], np.zeros((1, 3))))
    return footage.project(motion.in_world()[0])


def write_wham(folder, people):
    results, tracking = defaultdict(dict), defaultdict(dict)
    for number, (motion, frames) in enumerate(people):
        in_camera, world = seen(motion, frames), motion[frames - frames[0]].turned(Y_UP_TO_Z_UP.T @ yaw_matrix(number))
        hips = world.in_world()[0][:, 1:3].mean(1)
        results[np.int32(number)] = {
            "pose": matrix_to_rotvec(with_hands(in_camera.rotations)).reshape(-1, 72),
            "trans": in_camera.root - SMPL_PELVIS,
            "pose_world": matrix_to_rotvec(with_hands(world.rotations)).reshape(-1, 72),
            "trans_world": hips - hips[0],
            "verts": np.zeros((len(frames), 50, 3)),
            "frame_ids": frames,
        }
        keypoints = np.ones((len(frames), 17, 3))
        keypoints[:, list(COCO), :2] = pixels(in_camera)[:, [JOINT[name] for name in COCO.values()]]
        tracking[np.int32(number)] = {"keypoints": keypoints}
    joblib.dump(tracking, folder / "tracking_results.pth")
    joblib.dump(results, folder / "wham_output.pkl")
    return folder / "wham_output.pkl"


def write_tram(folder, people):
    import torch

    (folder / "hps").mkdir()
    for number, (motion, frames) in enumerate(people):
        in_camera = seen(motion, frames)
        track = {"pred_rotmat": with_hands(in_camera.rotations), "pred_trans": in_camera.root[:, None] - SMPL_PELVIS}
        track |= {"pred_shape": np.zeros((len(frames), 10)), "frame": frames}
        np.save(folder / "hps" / f"hps_track_{number}.npy", {key: torch.tensor(array) for key, array in track.items()})
    camera = {
        "world_cam_R": np.tile(Y_UP_TO_Z_UP.T @ TO_CAMERA.T, (90, 1, 1)),
        "world_cam_T": np.zeros((90, 3), np.float32),
        "img_focal": LENS[0, 0],
        "img_center": LENS[:2, 2],
    }
    np.save(folder / "camera.npy", camera)
    return folder / "camera.npy"


def write_4d_humans(folder, people):
    video = {f"img/{time:06}.jpg": defaultdict(list, time=time, tid=[]) for time in range(90)}
    passer_by = replace(people[0][0][:3], root=people[0][0].root[:3] + 1), np.arange(3)
    for number, (motion, frames) in reversed(list(enumerate([*people, passer_by], start=7))):
        in_camera = seen(motion, frames)
        rotations, row = with_hands(in_camera.rotations), 0
        for time in range(frames[0], frames[-1] + 1):
            row = np.searchsorted(frames, time, "right") - 1
            entry = {
                "tid": number,
                "tracked_time": int(time - frames[row]),
                "smpl": {"global_orient": rotations[row, :1], "body_pose": rotations[row, 1:], "betas": np.zeros(10)},
                "camera": (in_camera.root[row] - SMPL_PELVIS) * [1, 1, 5000 / 256 * 1920 / LENS[0, 0]],
                "size": [1080, 1920],
                "mask": [{"size": [1080, 1920], "counts": b"Zb0"}],
            }
            for key, value in entry.items():
                video[f"img/{time:06}.jpg"][key].append(value)
    joblib.dump({name: dict(frame) for name, frame in video.items()}, folder / "demo_walk.pkl", compress=3)
    return folder / "demo_walk.pkl"


def scene_of(people, camera_places):
    """`people` are pairs of a first frame and a motion. The camera looks along the world's +Y."""
    contents = [*(meshcapade.to_bytes(motion) for _, motion in people), np.array(camera_places, "<f4").tobytes()]
    bodies = [{"frame_presence": [first, first + len(m)], "bufferView": n} for n, (first, m) in enumerate(people)]
    return {
        "scenes": [{"extensions": {"MC_scene_description": {"smpl_bodies": bodies}}}],
        "nodes": [{"camera": 0}],
        "cameras": [{"perspective": {"yfov": np.pi / 2, "aspectRatio": 2}}],
        "buffers": [{"uri": f"data:;base64,{base64.b64encode(content).decode()}"} for content in contents],
        "bufferViews": [{"buffer": n, "byteLength": len(content)} for n, content in enumerate(contents)],
        "accessors": [{"bufferView": len(people), "componentType": 5126, "count": len(camera_places)}],
        "animations": [
            {"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}], "samplers": [{"output": 0}]}
        ],
    }
