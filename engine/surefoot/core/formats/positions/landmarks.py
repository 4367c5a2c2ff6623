"""Where joints, keypoints and skin markers lie on an average adult, and what files call them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...motion.skeleton import JOINT, JOINT_COUNT


class Landmark(NamedTuple):
    """A point at `offset` from the joint `anchor`, which turns with the joint `carrier`: the anchor or its parent.

    Lengths are metres in a T-pose with the palms down, in SMPL's rest space.
    spread: how far its place differs between people and conventions. The fit finds it once for a clip.
    noise: how far it strays from that place, as skin slides or an estimator errs.
    """

    anchor: int
    carrier: int
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    spread: float = 0.0005
    noise: float = 0.004


SMPL_JOINTS = tuple(Landmark(joint, joint) for joint in range(JOINT_COUNT))

# Each row has a pattern for names without their side, the anchor, the carrier, the left side's offset in millimetres,
# and the spread in millimetres. The first row that matches holds.
_Row = tuple[str, str, str, tuple[int, int, int], int]
_CENTRAL: tuple[_Row, ...] = (
    ("sacr|sacral|sacrum|vsacral|s2|psis", "pelvis", "pelvis", (0, 0, -125), 20),
    ("hip|chip|midhip|pelvis", "pelvis", "pelvis", (0, -85, -10), 40),
    ("c7|cv7", "neck", "spine3", (0, 20, -65), 20),
    ("clav|man|sjn|sternum|ij", "neck", "spine3", (0, -50, 70), 30),
    ("strn|sxs|xiphoid", "spine3", "spine3", (0, -20, 110), 40),
    ("t[78]|t10|tv[78]|mai", "spine2", "spine2", (0, 30, -110), 50),
    ("neck|thorax", "neck", "spine3", (0, -10, 10), 30),
    ("spine", "spine2", "spine2", (0, -40, 0), 40),
    ("nose", "head", "head", (0, 10, 110), 15),
    ("head|tophead|headtop", "head", "head", (0, 120, 10), 30),
)
_KEYPOINTS: tuple[_Row, ...] = (
    ("hip", "hip", "pelvis", (20, 0, 0), 15),
    ("knee", "knee", "hip", (0, 0, 0), 2),
    ("ankle", "ankle", "knee", (0, 0, 0), 2),
    ("heel", "ankle", "ankle", (-5, -50, -50), 10),
    ("shoulder", "shoulder", "collar", (0, 0, 0), 2),
    ("elbow", "elbow", "shoulder", (0, 0, 0), 2),
    ("wrist", "wrist", "elbow", (0, 0, 0), 2),
)
"""Names that mean a joint's centre to a pose estimator, and the skin beside it to a gait laboratory."""
_SIDED: tuple[_Row, ...] = (
    ("asis?|ias|fwt", "hip", "pelvis", (45, 80, 55), 15),
    ("psis?|ips|bwt", "hip", "pelvis", (-25, 105, -110), 15),
    ("hjc|hipjc", "hip", "pelvis", (0, 0, 0), 10),
    ("hip|gtr|troc|ft", "hip", "hip", (90, 0, 0), 25),
    ("kjc|kneejc", "knee", "hip", (0, 0, 0), 5),
    ("knee?|kneelat|lknee|lfc|lepi|fle|latcon", "knee", "hip", (55, 0, 0), 8),
    ("kneemed|mknee|knm|mfc|mepi|fme|medcon", "knee", "hip", (-55, 0, 0), 8),
    ("ajc|anklejc", "ankle", "knee", (0, 0, 0), 5),
    ("ank|ankle|anklelat|lankle|lmal|latmal|fal", "ankle", "knee", (42, -8, -5), 8),
    ("anklemed|mankle|med|mmal|medmal|tam", "ankle", "knee", (-38, 5, 5), 8),
    ("hee|heel|calc?|fcc", "ankle", "ankle", (-7, -35, -65), 10),
    ("bigtoe|footindex|toetip", "ankle", "ankle", (18, -55, 175), 12),
    ("smalltoe", "ankle", "ankle", (72, -58, 140), 12),
    ("toe1?|fm2|mt2|foot", "ankle", "ankle", (26, -33, 133), 12),
    ("mt5|5meta|meta5|p5mt|fm5|toelat", "ankle", "ankle", (70, -45, 93), 12),
    ("mt1|1meta|meta1|p1mt|fm1|toemed", "ankle", "ankle", (-20, -42, 128), 12),
    (r"(th|thi|thigh)(\d|[al][dp]|upper|front|rear)?", "hip", "hip", (60, -220, 30), 80),
    (r"(tb|sh)\d|(tib|shank|shn|sk|ti[al]).*", "knee", "knee", (40, -200, 10), 80),
    ("sjc|shoulderjc", "shoulder", "collar", (0, 0, 0), 5),
    ("sho?|should|shoulder|acr?|acromi[ou][nm]", "shoulder", "collar", (0, 55, 0), 12),
    ("ejc|elbowjc", "elbow", "shoulder", (0, 0, 0), 5),
    ("elb|elbow|elbowlat|lelbow|lel|hle", "elbow", "shoulder", (0, 38, -5), 10),
    ("elbowmed|melbow|mel|hme", "elbow", "shoulder", (0, -38, -5), 10),
    ("wra|faradius|wristradius|lwrist|wristlat|rsp", "wrist", "wrist", (0, 5, 35), 10),
    ("wrb|faulna|wristulna|mwrist|wristmed|usp", "wrist", "wrist", (0, 5, -35), 10),
    ("wr|wrist|wjc", "wrist", "elbow", (0, 0, 0), 15),
    ("fin|hand|hm2", "wrist", "wrist", (80, 20, 10), 12),
    ("index", "wrist", "wrist", (95, 0, 25), 15),
    ("pinky", "wrist", "wrist", (85, 0, -30), 15),
    (r"ua\d|upa|arm|biceps?|humerus", "shoulder", "shoulder", (140, 40, 0), 60),
    ("fhd", "head", "head", (60, 80, 80), 15),
    ("bhd", "head", "head", (60, 70, -70), 15),
    ("eye", "head", "head", (32, 45, 85), 15),
    ("ear", "head", "head", (75, 25, 0), 15),
)
_NOISE = 0.01
_AUGMENTED = "_study"
"""The ending of the skin markers that OpenCap and Pose2Sim predict, and store beside their keypoints."""


def find_landmarks(names: Sequence[str]) -> list[Landmark | None]:
    """Return the landmark of each name, or None for one that is not known. Case and punctuation do not matter."""
    keys = [re.sub("[^a-z0-9]", "", name.lower().removesuffix(_AUGMENTED)) for name in names]
    on_skin = [name.lower().endswith(_AUGMENTED) for name in names]
    if not any(on_skin):  # no estimator finds the points of the pelvis
        on_skin = [any(re.search("asi|ias|fwt", key) for key in keys)] * len(keys)
    return [
        _find_landmark(key, _SIDED if skin else _KEYPOINTS + _SIDED) for key, skin in zip(keys, on_skin, strict=True)
    ]


def _find_landmark(key: str, sided_rows: Sequence[_Row]) -> Landmark | None:
    readings: list[tuple[str, str, Sequence[_Row]]] = [("", key, _CENTRAL)]
    for side in ("left", "right"):
        for pattern in (f"(?:{side}|{side[0]}x?)(.+)", f"(.+?)(?:{side}|{side[0]})"):
            readings += [(side, match[1], sided_rows)] if (match := re.fullmatch(pattern, key)) else []
    for side, part, rows in readings:
        for pattern, anchor, carrier, (x, y, z), spread in rows:
            if re.fullmatch(pattern, part):
                joints = [JOINT[name] if name in JOINT else JOINT[f"{side}_{name}"] for name in (anchor, carrier)]
                offset = (-x if side == "right" else x) / 1000, y / 1000, z / 1000
                return Landmark(joints[0], joints[1], offset, spread / 1000, _NOISE)
    return None
