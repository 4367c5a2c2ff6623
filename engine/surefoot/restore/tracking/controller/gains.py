"""The controller's constants, tuned together by a random search on corpus clips.

A pair of gains is a spring in 1/s^2 and a damper in 1/s. Rows of six run forward, sideways and up, for the force and
then the torque. Weights are against that of the whole body's mean square acceleration.
"""

JOINT_GAINS, PELVIS_GAINS = (215.0, 35.0), (500.0, 28.0)
JOINT_WEIGHTS = {
    "pelvis": 0.085, "spine1": 0.05, "spine2": 0.05, "spine3": 0.05, "neck": 0.025, "head": 0.025,
    "hip": 0.0058, "knee": 0.0058, "ankle": 0.00075, "foot": 0.0018,
    "collar": 0.01, "shoulder": 0.016, "elbow": 0.016, "wrist": 0.02,
}  # fmt: skip
"""m^2. Light joints give way first."""
JOINT_SPRINGS = {
    "pelvis": 0, "spine1": 83, "spine2": 83, "spine3": 83, "neck": 13, "head": 8,
    "hip": 79, "knee": 42, "ankle": 14, "foot": 15, "collar": 42, "shoulder": 80, "elbow": 80, "wrist": 60,
}  # fmt: skip
"""N m/rad, added to the planned torque. Without them a hand on the floor, which has next to no inertia, rolls over."""
USABLE_TORQUE = 0.96

BALANCE_SPRINGS, BALANCE_DAMPERS = (45.0, 45.0, 270.0, 130.0, 130.0, 85.0), (14.0, 14.0, 16.0, 26.0, 26.0, 9.0)
WRENCH_WEIGHTS = (215.0, 215.0, 52.0, 1450.0, 1450.0, 4700.0)
FLIGHT_GAINS = (0.39, 0.16)
"""Shares of the force's gains that are left in the air, where only the helper could act on them."""
FLIGHT_TRUST = 0.7
"""The share of the target's own wrench that is wanted in the air."""

TAKE_OFF_FRAMES = 3
TAKE_OFF_DAMPER, TAKE_OFF_WEIGHT = 1.8, 5.0
"""Factors on the upward force in those last frames on the floor: the speed then is the height of the jump."""
EARLY_PUSH, LATE_PUSH = 0.86, 0.25
"""Half of a frame's push comes after it, and half before. So much of that is moved out of the flight at each end."""
LIFT_OFF_FRAMES = 0.3
"""How long feet stay down after their last frame on the floor."""

POINT_GAINS, STAYING_DAMPER = (500.0, 41.0), 55.0
PLANTED_WEIGHT, STAYING_WEIGHT, SWING_WEIGHTS = 17.0, 5.0, (0.024, 0.1)
"""Of a point that is down, upward and along the floor; and of one that swings low, along the floor and upward."""
OTHER_PARTS_SHARE = 0.15
CATCH_STEP = (0.85, 0.28)
"""How far a swinging foot goes with the body: for each metre, and each m/s, that the body is ahead of the target."""
HOMING = 0.3
"""The share of the drift that each step wins back."""
DRIFT_RATE, FLIGHT_DRIFT_RATE = 4.5, 17.0
"""1/s at which the target follows the feet, or a flying body, to where they really are."""

PLANTED_HEIGHT, RESTING_HEIGHT, BEARING_HEIGHT, DOWN_HEIGHT, NEAR_HEIGHT = 0.0008, 0.003, 0.0042, 0.007, 0.06
"""Metres of a point in the target, under which it is held down, held still, pushed with, not in flight, and steered."""
TOUCH_HEIGHT, TOUCH_SECONDS = 0.006, 0.03
"""A point touches if it is, or will so soon be, this low."""
PRESS_DEPTH = 0.001
"""Metres."""
PIVOT_SPEED = 0.08
"""m/s. Weight is kept off the points of a foot that the target slides faster."""
PUSH_FRICTION, PUSH_EASE = 1.0, 24.0

HELP_EASES = (0.0018, 0.0018, 0.0009, 0.0027, 0.0027, 0.05)
"""Like `PUSH_EASE`, the inverse of a price."""
FLIGHT_HELP_SHARE = 0.34
UNHELPED, LEAST_HELP = 0.025, 1e-4
"""Body weights: the part of any need that the body must meet itself, and the help that counts as none."""
HELP_RATE = 53.0
"""1/s at which the helper follows the need."""
