"""4D-Humans' demo_NAME.pkl: for each video frame, parallel lists with an entry for each person, in camera space."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import Footage
from ..motion.limits import check_frames_in_all, check_people
from .body_model import MOST_BETAS, SMPL, BodyModel
from .cameras import make_intrinsics, read_intrinsics
from .captures import Ambiguity, RawCapture
from .containers.archive import refuse_damage
from .containers.fields import read_array, read_matrices_as_rotvecs, read_vector
from .file_format import CaptureFile, Format
from .smpl import SmplBody

_NOMINAL_FOCAL_LENGTH = 5000 / 256
"""What 4D-Humans assumes, in units of the picture's longer side. Real lenses, and so real depths, are far shorter."""
_POSE_SIZES = {"global_orient": 9, "body_pose": 23 * 9}
"""How many numbers each key's rotation matrices hold."""


def recognises(file: CaptureFile) -> bool:
    return any(isinstance(frame, dict) and "tid" in frame for frame in file.pickled.values())


@refuse_damage()
def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    detections: dict[int, dict[int, dict[str, Any]]] = defaultdict(dict)  # by track id, then by video frame
    check_frames_in_all(len(frame["tid"]) for frame in file.pickled.values())
    for frame_index, frame in enumerate(file.pickled.values()):
        for index, track_id in enumerate(frame["tid"]):
            if int(frame["tracked_time"][index]) == 0:  # otherwise the person was not seen, and the pose is a repeat
                smpl = frame["smpl"][index]
                detection = {key: smpl[key] for key in (*_POSE_SIZES, "betas") if key in smpl}
                detection |= {"camera": frame["camera"][index], "size": frame["size"][index]}
                detections[int(track_id)][int(frame.get("time", frame_index))] = detection
                check_people(len(detections))
    check_people(len(detections))
    check_frames_in_all(max(frames) - min(frames) + 1 for frames in detections.values())
    return [_read_person(dict(sorted(frames.items())), model) for _, frames in sorted(detections.items())]


def _read_person(detections: dict[int, dict[str, Any]], model: BodyModel | None) -> RawCapture:
    def stack(key: str, size: int) -> np.ndarray:
        rows = []
        for detection in detections.values():
            if (row := read_array(detection, key)).size != size:
                raise SurefootError(f"Its '{key}' does not hold {size} numbers in every frame. Export it again.")
            rows.append(row.ravel())
        return np.array(rows)

    first = next(iter(detections.values()))
    matrices = np.concatenate([stack(key, size) for key, size in _POSE_SIZES.items()], axis=1).reshape(-1, 24, 3, 3)
    fields = {"smpl": matrices, "camera": stack("camera", 3), "time": np.array(list(detections))}
    if "betas" in first:
        fields["betas"] = stack("betas", min(read_array(first, "betas").size, MOST_BETAS))
    # Take the picture's diagonal as the focal length, and scale the depth so that the body looks the same size.
    height, width = stack("size", 2)[0].astype(float)
    intrinsics = read_intrinsics({"size": make_intrinsics(np.hypot(width, height), width / 2, height / 2)}, "size")
    depth_scale = intrinsics[0, 0] / (_NOMINAL_FOCAL_LENGTH * max(width, height))
    translation = read_vector(fields, "camera", gaps=True) * [1, 1, depth_scale]
    body, poses = SmplBody.from_fields(fields, SMPL, model), read_matrices_as_rotvecs(fields, "smpl", 24, gaps=True)
    raw = body.animate(poses, translation, None, "-Y", Ambiguity.FROM_VIDEO | Ambiguity.FLOOR | Ambiguity.TILT)
    footage = Footage(intrinsics, np.tile(np.eye(4), (len(translation), 1, 1)))
    return replace(raw, motion=replace(raw.motion, footage=footage)).with_gaps_filled(fields, "time")


FORMAT = Format("4D-Humans", ".pkl", recognises, read)
