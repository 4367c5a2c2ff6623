"""Get-ups that are written as key poses, for the mean skeleton. `posing.py` turns them into motion.

Places are in metres, with z up. A yaw of 0 faces -Y, so the body's left is +X. Angles are in degrees.
"""

from collections.abc import Mapping
from typing import NamedTuple


class KeyPose(NamedTuple):
    """Each name in `places` is a joint, a palm or a sole. One that a key leaves out is free there.

    A joint has (x, y, z). A palm lies on the floor at (x, y, yaw). A sole has the same for its ball, and the angle by
    which its heel is raised.
    """

    seconds: float
    pelvis: tuple[float, float, float]
    facing: tuple[float, float, float]  # yaw; pitch, which is 0 on the back and 90 upright; and roll to the left
    spine: tuple[float, float, float]  # forward, turning left and leaning right
    head: tuple[float, float, float]
    places: Mapping[str, tuple[float, ...]]
    origin: tuple[float, float, float] = (0, 0, 0)  # the x, y and yaw from which all of these are measured


_ON_BACK = KeyPose(0.0, (0, 0, 0.11), (0, 0, 0), (0, 0, 0), (0, 0, 0), {
    "left_ankle": (0.15, -0.85, 0.06), "right_ankle": (-0.14, -0.84, 0.06),
    "left_wrist": (0.37, 0.02, 0.03), "right_wrist": (-0.36, 0, 0.03),
})  # fmt: skip

_ELBOW, _HAND = {"left_elbow": (0.28, 0.29, 0.04)}, {"left_palm": (0.36, 0.05, 30)}
_SQUAT = {"left_sole": (0.04, -0.1, 82, 0), "right_sole": (0.04, -0.5, 52, 0)}
_STANCE = {"left_sole": (0.04, -0.1, 82, 0), "right_sole": (0, -0.35, 64, 0)}
SIT_UP = (
    _ON_BACK,
    KeyPose(0.4, (0, 0, 0.115), (0, 3, 8), (20, 8, 0), (35, 8, 0), _ELBOW | _HAND | {
        "left_ankle": (0.15, -0.84, 0.06), "right_ankle": (-0.12, -0.64, 0.11), "right_wrist": (-0.24, -0.04, 0.24),
    }),
    KeyPose(0.8, (0.01, 0, 0.125), (0, 12, 16), (36, 18, 0), (22, -8, 0), _ELBOW | _HAND | {
        "left_ankle": (0.15, -0.82, 0.06), "right_sole": (0.04, -0.5, 15, 0), "right_wrist": (-0.02, -0.2, 0.5),
    }),
    KeyPose(1.25, (0.02, -0.02, 0.15), (12, 46, 12), (38, 8, 0), (5, -10, 0), _HAND | {
        "left_ankle": (0.3, -0.62, 0.09), "right_sole": (0.04, -0.5, 18, 0), "right_wrist": (0.03, -0.38, 0.54),
    }),
    KeyPose(1.55, (0.04, -0.03, 0.17), (28, 58, 18), (40, 12, -12), (8, 10, 0), _HAND | {
        "left_ankle": (0.2, -0.3, 0.08), "left_knee": (0.42, -0.14, 0.24), "right_sole": (0.04, -0.5, 22, 0),
        "right_wrist": (0.2, -0.42, 0.52),
    }),
    KeyPose(1.9, (0, -0.12, 0.38), (55, 102, 16), (36, 12, -14), (0, 5, 5), _HAND | {
        "left_ankle": (0.02, -0.14, 0.15), "right_sole": (0.04, -0.5, 40, 0), "right_wrist": (0.3, -0.48, 0.5),
    }),
    KeyPose(2.2, (-0.1, -0.22, 0.48), (68, 122, 10), (36, 8, -8), (-12, 0, 0), _HAND | _SQUAT | {
        "left_sole": (0.04, -0.1, 82, 25), "right_wrist": (0.13, -0.46, 0.52),
    }),
    KeyPose(2.6, (-0.2, -0.24, 0.63), (70, 128, 0), (22, 0, 0), (-18, 0, 0), _SQUAT | {
        "left_wrist": (0.24, -0.04, 0.42), "right_wrist": (0.04, -0.45, 0.58),
    }),
    KeyPose(3.0, (-0.12, -0.18, 0.86), (72, 106, 0), (12, 0, 0), (-6, 0, 0), _SQUAT | {
        "right_sole": (0.04, -0.5, 52, 8),
    }),
    KeyPose(3.2, (-0.08, -0.15, 0.92), (72, 98, 0), (8, 0, 0), (0, 0, 0), {
        "left_sole": _STANCE["left_sole"], "right_ankle": (-0.08, -0.38, 0.14),
    }),
    KeyPose(3.4, (-0.07, -0.18, 0.935), (73, 94, 0), (4, 0, 0), (0, 0, 0), _STANCE),
    KeyPose(3.8, (-0.06, -0.2, 0.945), (73, 92, 0), (0, 0, 0), (0, 0, 0), _STANCE),
)  # fmt: skip
"""From the back: onto an elbow, sitting with a hand behind, and up on that hand while a foot is drawn under."""

_CURLED = {
    "left_knee": (0.5, -0.15, 0.055), "left_ankle": (0.2, -0.42, 0.05), "right_knee": (0.49, -0.22, 0.17),
    "right_ankle": (0.24, -0.54, 0.09),
}  # fmt: skip
_PROPPED = {"left_elbow": (0.29, 0.42, 0.04), "left_palm": (0.53, 0.33, 75), "right_palm": (0.56, 0.13, 150)}
_KNEEL = 0.5, -0.15, 132
_ON_KNEE = {"left_knee": (0, 0, 0.055), "left_sole": (0, 0.4, 0, 78)}
_FRONT_FOOT = {"right_sole": (-0.2, -0.46, -6, 0)}
_BOTH_FEET = _FRONT_FOOT | {"left_sole": (0.04, -0.43, 8, 0)}
SIDE_SIT = (
    _ON_BACK,
    KeyPose(0.35, (0.04, 0, 0.13), (0, 0, 35), (10, 14, 0), (15, 20, 0), {
        "left_ankle": (0.17, -0.72, 0.07), "right_ankle": (-0.02, -0.62, 0.12), "left_wrist": (0.52, 0.2, 0.06),
        "right_wrist": (0.08, 0.2, 0.4),
    }),
    KeyPose(0.75, (0.14, 0, 0.15), (0, 2, 85), (12, 0, 4), (10, 10, 5), _CURLED | _PROPPED),
    KeyPose(1.2, (0.14, 0, 0.16), (0, 12, 88), (12, 10, 26), (12, 15, 0), _CURLED | _PROPPED),
    KeyPose(1.65, (0.16, -0.02, 0.18), (0, 42, 88), (18, 14, 26), (12, 5, 0), _CURLED | {
        "left_palm": (0.53, 0.33, 100), "right_wrist": (0.5, -0.08, 0.3),
    }),
    KeyPose(2.1, (-0.02, 0.1, 0.45), (18, 135, 10), (28, 5, -5), (-8, -10, 0), {
        "left_knee": (0, 0, 0.055), "left_ankle": (0, 0.4, 0.08), "right_knee": (-0.18, 0.02, 0.055),
        "right_ankle": (-0.16, 0.42, 0.08), "left_palm": (0.337, -0.343, 0), "right_wrist": (-0.12, -0.25, 0.22),
    }, _KNEEL),
    KeyPose(2.5, (0, 0.04, 0.52), (0, 108, -5), (16, 0, 0), (5, 0, 0), _ON_KNEE | {
        "right_ankle": (-0.26, 0.02, 0.16),
    }, _KNEEL),
    KeyPose(2.8, (-0.06, -0.03, 0.51), (0, 100, 0), (20, 0, 0), (8, 0, 0), _ON_KNEE | _FRONT_FOOT | {
        "left_wrist": (-0.06, -0.32, 0.56), "right_wrist": (-0.23, -0.28, 0.58),
    }, _KNEEL),
    KeyPose(3.25, (-0.11, -0.15, 0.68), (0, 124, 0), (22, 0, 0), (-14, 0, 0), _FRONT_FOOT | {
        "left_sole": (0, 0.4, 0, 58), "left_wrist": (-0.07, -0.42, 0.58), "right_wrist": (-0.23, -0.39, 0.6),
    }, _KNEEL),
    KeyPose(3.6, (-0.14, -0.29, 0.88), (0, 108, 0), (12, 0, 0), (-6, 0, 0), _FRONT_FOOT | {
        "left_ankle": (0.01, 0.06, 0.19),
    }, _KNEEL),
    KeyPose(3.95, (-0.11, -0.35, 0.935), (0, 95, 0), (4, 0, 0), (0, 0, 0), _BOTH_FEET, _KNEEL),
    KeyPose(4.3, (-0.08, -0.36, 0.945), (0, 92, 0), (0, 0, 0), (0, 0, 0), _BOTH_FEET, _KNEEL),
)  # fmt: skip
"""From the side: onto an elbow, then a hip, then one knee, and up with both hands on the other."""

_PALMS = {"left_palm": (0.28, -0.38, 0), "right_palm": (-0.28, -0.38, 0)}
_PLANK = _PALMS | {"left_sole": (0.12, 0.86, 0, 80), "right_sole": (-0.12, 0.86, 0, 80)}
_LEADING = {"right_sole": (-0.13, -0.04, -8, 0)}
_TOGETHER = _LEADING | {"left_sole": (0.12, 0, 8, 0)}
PUSH_UP = (
    KeyPose(0.0, (0, 0, 0.11), (0, 180, 0), (0, 0, 0), (-10, 40, 0), {
        "left_ankle": (0.13, 0.86, 0.08), "right_ankle": (-0.13, 0.86, 0.08), "left_wrist": (0.38, -0.42, 0.03),
        "right_wrist": (-0.38, -0.42, 0.03),
    }),
    KeyPose(0.4, (0, 0, 0.115), (0, 178, 0), (-14, 0, 0), (-15, 10, 0), _PLANK),
    KeyPose(0.9, (0, 0.03, 0.34), (0, 163, 0), (-4, 0, 0), (-8, 0, 0), _PLANK),
    KeyPose(1.25, (0.02, 0.05, 0.56), (0, 170, 0), (18, 0, 0), (-12, 0, 0), _PALMS | {
        "left_sole": (0.12, 0.86, 0, 62), "right_ankle": (-0.15, 0.48, 0.2),
    }),
    KeyPose(1.55, (0, 0.12, 0.55), (0, 152, 0), (36, 0, 0), (-25, 0, 0), _PALMS | {
        "left_sole": (0.12, 0.86, 0, 60), "right_sole": (-0.13, -0.04, -8, 18),
    }),
    KeyPose(1.95, (-0.06, 0.13, 0.64), (0, 138, 0), (22, 0, 0), (-25, 0, 0), _LEADING | {
        "left_ankle": (0.12, 0.6, 0.2), "left_wrist": (0.2, -0.3, 0.34), "right_wrist": (-0.27, -0.2, 0.4),
    }),
    KeyPose(2.3, (-0.05, 0.14, 0.8), (0, 118, 0), (14, 0, 0), (-14, 0, 0), _TOGETHER),
    KeyPose(2.7, (-0.02, 0.08, 0.925), (0, 98, 0), (6, 0, 0), (-3, 0, 0), _TOGETHER),
    KeyPose(3.1, (0, 0.06, 0.945), (0, 92, 0), (0, 0, 0), (0, 0, 0), _TOGETHER),
)  # fmt: skip
"""From the front: a push-up, one foot drawn under the chest, and up as from a sprinter's start."""

WRITTEN = {"sit_up": SIT_UP, "side_sit": SIDE_SIT, "push_up": PUSH_UP}
