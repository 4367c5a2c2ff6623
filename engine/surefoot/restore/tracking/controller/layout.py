"""What the controller reads and writes.

A wrench is a force in body weights, then a torque over 1 m about the centre of mass.
"""

import numpy as np

from ....core.motion.skeleton import CAPSULE_COUNT, JOINT_COUNT
from ....core.scene.anatomy import ADULT_MASS
from ....core.scene.body import GRAVITY

BODY_WEIGHT = ADULT_MASS * GRAVITY
STEPS_PER_FRAME = 5
POINTS, QPOS, DOFS = 2 * CAPSULE_COUNT, 3 + 4 * JOINT_COUNT, 3 + 3 * JOINT_COUNT
CURVES = QPOS + 3 * POINTS
"""MuJoCo's positions, then the body's points."""
MAX_DEPTH = 27
"""Degrees of freedom from the root to a wrist."""
RAYS = 4
ROOT_ROWS, MAX_ROWS = 6, 20
"""The first rows ask for the wanted wrench. Those of the root's dynamics start here, and saturated motors follow."""

WRENCH, STEPS, HELP_EASE, UPRIGHTNESS, URGENCY, ACTIONS = 0, 6, 12, 13, 14, 15
"""An action adds to the wanted wrench (6) and to each swinging foot's place (2 x 3, metres), both in the heading's
frame. The rest are logs of factors: on the helper's ease, and on the weight of the wrench's torque and of its force."""

TARGET_FRAME = np.dtype([
    ("curves", "f4", (3, CURVES)),  # value, slope and second difference, with time in frames
    ("centre", "f8", 3), ("momentum", "f4", 6), ("push_before", "f4", 6), ("push_after", "f4", 6),  # for each kg
    ("joints", "f4", (JOINT_COUNT, 3)), ("heading", "f4", 2), ("radii", "f4", POINTS), ("fps", "f8"),
    ("resting", "f4", POINTS),  # the height that each point would have on the ground under it
    ("lifts_off", "?"), ("about_to_fly", "?"), ("may_drift", "?"),
], align=True)  # fmt: skip
"""One frame of the motion to track."""

SIM_STATE = np.dtype([
    ("qpos", "f8", QPOS), ("qvel", "f8", DOFS), ("warmstart", "f8", DOFS),
    ("drift", "f8", 2),  # how far the target is ahead of the body's feet; it is tracked from there
    ("errors", "f8", 6), ("lags", "f8", 6),  # of the whole body's place and turn, and of its momentum
    ("multipliers", "f8", 6), ("help", "f8", 6), ("touches", "f8", 3),  # touches: by each foot, and by the rest
    ("turn_error", "f8"), ("spin_error", "f8"),  # mean squares over the joints
    ("offsets", "f8", (JOINT_COUNT, 3)), ("slips", "f8", (JOINT_COUNT, 3)),  # joints from the target, and its change
])  # fmt: skip
"""All that a simulation carries from one step to the next."""

DOF_TREE = np.dtype([
    ("depth", "i8", DOFS), ("chain", "i8", (DOFS, MAX_DEPTH)), ("address", "i8", DOFS),  # MuJoCo's sparse inertia
    ("point_dof", "i8", POINTS), ("point_site", "i8", POINTS), ("point_foot", "i8", POINTS),
    ("weight", "f8", DOFS), ("limit", "f8", DOFS), ("stiffness", "f8", DOFS), ("damping", "f8", DOFS),
])  # fmt: skip
"""What all bodies share. `chain[i, : depth[i] + 1]` leads from the root to degree of freedom i."""

WORKSPACE = np.dtype([
    ("target", "f8", (3, CURVES)), ("error", "f8", DOFS), ("wanted", "f8", DOFS), ("wrench", "f8", 6),
    ("metric", "f8", (DOFS, MAX_DEPTH)), ("pull", "f8", DOFS),  # the cost of straying from `wanted`
    ("rows", "f8", (MAX_ROWS, DOFS)), ("gram", "f8", (MAX_ROWS, MAX_ROWS)), ("row_count", "i8"),
    ("gaps", "f8", MAX_ROWS), ("slack", "f8", MAX_ROWS), ("multipliers", "f8", MAX_ROWS),
    ("contacts", "i8"), ("contact_dof", "i8", POINTS), ("jacobians", "f8", (POINTS, 3, MAX_DEPTH)),
    ("rays", "f8", (RAYS * POINTS, MAX_ROWS)), ("ease", "f8", RAYS * POINTS), ("pushes", "f8", RAYS * POINTS),
    ("along", "f8", (2, RAYS * POINTS)), ("system", "f8", (MAX_ROWS, MAX_ROWS)), ("step", "f8", MAX_ROWS),
    ("qacc", "f8", DOFS), ("torques", "f8", DOFS), ("saturated", "i8", DOFS),
])  # fmt: skip
"""One step's scratch space."""
