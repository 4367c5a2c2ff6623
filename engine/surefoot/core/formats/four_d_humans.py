"""4D-Humans' demo_NAME.pkl: for each video frame, lists with an entry for each person, in camera space."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import Footage
from ..motion.limits import check_frames_in_all, check_people
from .body_model import SMPL, BodyModel
from .cameras import make_intrinsics, read_intrinsics
from .captures import Ambiguity, RawCapture
from .containers.archive import refuse_damage
from .containers.fields import read_array, read_matrices_as_rotvecs, read_vectors
from .smpl import SmplBody

_ITS_FOCAL_LENGTH = 5000 / 256
"""In longer sides of the picture. No camera has such a lens, so its depths are far too large."""
_SHAPES = {"global_orient": 9, "body_pose": 23 * 9}


def recognises(content: dict[Any, Any]) -> bool:
    return any(isinstance(frame, dict) and "tid" in frame for frame in content.values())


def read(content: dict[Any, Any], model: BodyModel | None) -> list[RawCapture]:
    sightings: dict[int, dict[int, dict[str, Any]]] = defaultdict(dict)
    with refuse_damage():
        check_frames_in_all(len(frame["tid"]) for frame in content.values())
        for count, frame in enumerate(content.values()):
            for index, person in enumerate(frame["tid"]):
                if int(frame["tracked_time"][index]) == 0:  # otherwise it repeats the last pose that it saw
                    smpl = frame["smpl"][index]
                    sighting = {key: smpl[key] for key in (*_SHAPES, "betas") if key in smpl}
                    sighting |= {"camera": frame["camera"][index], "size": frame["size"][index]}
                    sightings[int(person)][int(frame.get("time", count))] = sighting
                    check_people(len(sightings))
        check_people(len(sightings))
        check_frames_in_all(max(frames) - min(frames) + 1 for frames in sightings.values())
        return [_person(dict(sorted(frames.items())), model) for _, frames in sorted(sightings.items())]


def _person(sightings: dict[int, dict[str, Any]], model: BodyModel | None) -> RawCapture:
    def stacked(key: str, size: int) -> np.ndarray:
        rows = []
        for sighting in sightings.values():
            if (row := read_array(sighting, key)).size != size:
                raise SurefootError(f"Its '{key}' does not hold {size} numbers in every frame. Export it again.")
            rows.append(row.ravel())
        return np.array(rows)

    first = next(iter(sightings.values()))
    matrices = np.concatenate([stacked(key, size) for key, size in _SHAPES.items()], axis=1).reshape(-1, 24, 3, 3)
    fields = {"smpl": matrices, "camera": stacked("camera", 3), "time": np.array(list(sightings))}
    if "betas" in first:
        fields["betas"] = stacked("betas", min(read_array(first, "betas").size, 300))
    height, width = stacked("size", 2)[0].astype(float)
    lens = read_intrinsics({"size": make_intrinsics(np.hypot(width, height), width / 2, height / 2)}, "size")
    translation = read_vectors(fields, "camera", (1,))[:, 0] * [
        1,
        1,
        lens[0, 0] / (_ITS_FOCAL_LENGTH * max(width, height)),
    ]

    ambiguities = Ambiguity.USUAL | Ambiguity.FLOOR | Ambiguity.TILT
    track = SmplBody.from_fields(fields, SMPL, model).track(
        read_matrices_as_rotvecs(fields, "smpl", 24), translation, None, "-Y", ambiguities
    )
    footage = Footage(lens, np.tile(np.eye(4), (len(translation), 1, 1)))
    return replace(track, motion=replace(track.motion, footage=footage)).with_gaps_filled(fields, "time")
