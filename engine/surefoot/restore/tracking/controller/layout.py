"""The sizes and record types that the compiled controller reads and writes.

A *wrench* is six numbers in the world's axes: a force in body weights, then a torque about the centre of mass in body
weights times 1 m. The *residual wrench* is the non-physical one that may be applied to the pelvis.
"""

from typing import NamedTuple

import numpy as np

from ....core.motion.skeleton import CAPSULE_COUNT, JOINT_COUNT
from ....core.scene.anatomy import ADULT_MASS
from ....core.scene.body import GRAVITY

BODY_WEIGHT = ADULT_MASS * GRAVITY
"""Newtons."""
STEPS_PER_FRAME = 5
POINTS = 2 * CAPSULE_COUNT
"""The body's points: the centres of the capsules' end caps."""
QPOS, DOFS = 3 + 4 * JOINT_COUNT, 3 + 3 * JOINT_COUNT
"""The sizes of MuJoCo's `qpos` and `qvel`."""
CURVES = QPOS + 3 * POINTS
"""The target's splines: `qpos`, then the position of each point."""
MAX_DEPTH = 27
"""DOFs in the longest chain, which leads from the root to a wrist."""
RAYS = 4
"""Edges of each contact's friction pyramid."""
ROOT_ROWS, MAX_ROWS = 6, 20
"""The QP's rows: six for the desired wrench, six from `ROOT_ROWS` for the root's dynamics, then saturated motors."""
HOLDS = 8
"""The most points of a body that ever hold on to something, or are held."""
PROP_DOFS = 24
"""Six for each moving prop. In MuJoCo's arrays they follow the body's."""
LIMBS = 4
"""The feet and the hands, which the balance feedback places."""
BALANCE_ERRORS = 12 + 2 * LIMBS
"""The size of the state in `regulator.py`."""

# Where each part of a policy's action starts.
ACTION_WRENCH = 0
"""Six numbers that are added to the desired wrench."""
ACTION_FEET = 6
"""Three for each foot, in metres, that are added to its goal while it swings."""
ACTION_RESIDUAL, ACTION_TORQUE_WEIGHT, ACTION_FORCE_WEIGHT = 12, 13, 14
"""Logarithms of factors: on the residual's compliance, and on the weights of the desired torque and force."""
ACTION_BEARING, ACTION_POINTS, ACTION_POSE = 15, 16, 17
"""The same on the height from which a point may push, on the points' weights, and on the joints' stiffness."""
ACTIONS = 18

TARGET_FRAME = np.dtype([
    ("curves", "f4", (3, CURVES)),  # value, slope and second difference, with time in frames
    ("centre", "f8", 3),  # of mass
    ("momentum", "f4", 6),  # linear and angular, for each kg
    ("rate_before", "f4", 6), ("rate_after", "f4", 6),  # the momentum's rate of change on each side of the frame
    ("joints", "f4", (JOINT_COUNT, 3)),  # in the world
    ("heading", "f4", 2),  # the body's left, as a horizontal unit vector
    ("wrench_gains", "f4", (6, BALANCE_ERRORS)), ("wrench_slack", "f8", (6, 6)),  # these five are the regulator's
    ("place_gains", "f4", (2 * LIMBS, BALANCE_ERRORS)), ("approach", "f4", LIMBS), ("stands", "u1", LIMBS),
    ("radii", "f4", POINTS),
    ("fps", "f8"),
    ("resting", "f4", POINTS),  # each point's height, less the gap between its skin and its surface
    ("scene_row", "i4"),  # of this frame's `SCENE_FRAME`
    ("lifts_off", "?"),  # the last frame before a flight
    ("may_drift", "?"),  # False among props and holds, which must not be missed
], align=True)  # fmt: skip
"""One frame of the motion to track."""

SCENE_FRAME = np.dtype([
    # The surface that each point is nearest to.
    ("normals", "f4", (POINTS, 3)), ("friction", "f4", POINTS),
    ("willingness", "f4", POINTS),  # a factor on the compliance of the point's contact
    ("hover", "f4", POINTS),  # metres by which the target is over that surface, in a part that rests on it
    ("velocities", "f4", (POINTS, 3)),  # of that surface, or of the anchor of the point's hold
    ("drag", "f4", (POINTS, 2)),  # along the two tangents, against the point's slip; of length 1 if it surely slides
    ("overhangs", "u1", POINTS),  # it is steered by the surface that the rest of its foot is on, but cannot push
    ("held", "u1", POINTS),  # a hold carries the point's force, and no geom does
    ("grips", "u1", POINTS),  # that force may point any way
    # Holds.
    ("hold_points", "i4", HOLDS), ("anchors", "f8", (HOLDS, 3)),
    ("firmness", "f8", HOLDS),  # the share of a hold's stiffness and damping that acts; 0 while it is open
    ("loads", "f8", (HOLDS, 3)),  # newtons that another person puts on those points
    ("props", "f8", (STEPS_PER_FRAME + 1, PROP_DOFS)),  # the moving props' `qpos` around each step
], align=True)  # fmt: skip
"""What the body can touch on its way from one frame to the next. All frames on a bare floor share one record."""

SIM_STATE = np.dtype([
    ("qpos", "f8", QPOS), ("qvel", "f8", DOFS), ("warmstart", "f8", DOFS),  # MuJoCo's own
    ("props", "f8", (3, PROP_DOFS)),  # the same three of the moving props
    ("is_holding", "f8", HOLDS), ("hold_offsets", "f8", (HOLDS, 3)),  # from its anchor to where each hold closed
    ("drift", "f8", 2),  # metres that the target is ahead of the feet; it is tracked as if shifted back by that
    ("balance_error", "f8", 6),  # of the centre of mass, then of the inertia-weighted orientation
    ("momentum_error", "f8", 6),
    ("multipliers", "f8", 6),  # of the root's rows, to warm-start the next QP
    ("residual_wrench", "f8", 6),  # smoothed, before its limit is applied
    ("feedback", "f8", 6),  # the regulator's part of the desired wrench
    ("saturated_motors", "f8"),
    ("contact_counts", "f8", 3),  # points in contact: of the left foot, the right foot and all other parts
    ("rotation_error", "f8"), ("angular_velocity_error", "f8"),  # mean squares over the joints
    ("joint_errors", "f8", (JOINT_COUNT, 3)),  # metres from the target's joints to the simulated ones
    ("joint_error_changes", "f8", (JOINT_COUNT, 3)),  # since the frame before
])  # fmt: skip
"""All that a simulation carries from one step to the next."""

DOF_TREE = np.dtype([
    ("depth", "i8", DOFS),
    ("chain", "i8", (DOFS, MAX_DEPTH)),  # chain[i, : depth[i] + 1] leads from the root to DOF i
    ("address", "i8", DOFS),  # where row i starts in MuJoCo's sparse inertia matrix; its columns are chain[i]
    ("point_dof", "i8", POINTS),  # the last DOF that moves each point
    ("point_site", "i8", POINTS),
    ("point_foot", "i8", POINTS),  # 0 left, 1 right, -1 neither
    ("point_limb", "i8", POINTS), ("limb_shares", "f8", POINTS),  # the same with hands, and 1 / that limb's points
    ("torque_limit", "f8", DOFS), ("motor_damping", "f8", DOFS),
])  # fmt: skip
"""The model's structure, which is the same for every body."""

WORKSPACE = np.dtype([
    # The target at this step, and what feedback makes of it.
    ("target", "f8", (3, CURVES)),  # value, velocity and acceleration
    ("pose_error", "f8", DOFS), ("desired_qacc", "f8", DOFS), ("desired_wrench", "f8", 6),
    ("balance_errors", "f8", BALANCE_ERRORS), ("desired_places", "f8", 2 * LIMBS),
    # The QP. The letters are those of the derivation in qp.py.
    ("hessian", "f8", (DOFS, MAX_DEPTH)),  # H, with row i's columns as in `chain[i]`; then its factor
    ("linear", "f8", DOFS),  # g; then p
    ("row_count", "i8"),
    ("rows", "f8", (MAX_ROWS, DOFS)),  # C; then A
    ("gram", "f8", (MAX_ROWS, MAX_ROWS)),  # A A'
    ("gaps", "f8", MAX_ROWS),  # b
    ("slack", "f8", MAX_ROWS),  # s
    ("rays", "f8", (RAYS * POINTS, MAX_ROWS)),  # R
    ("compliance", "f8", RAYS * POINTS),  # e
    ("contact_count", "i8"), ("contact_dof", "i8", POINTS),
    ("axes", "f8", (3, 3)),  # of one point's surface: two tangents, then the normal
    ("jacobians", "f8", (POINTS, 3, MAX_DEPTH)), ("ray_directions", "f8", (RAYS * POINTS, 3)),  # along those axes
    ("bias", "f8", DOFS), ("load_wrench", "f8", 6),  # MuJoCo's bias force less the loads, and the loads' wrench
    ("saturated", "i8", DOFS),  # whether a motor has a row
    # Newton's method.
    ("system", "f8", (MAX_ROWS, MAX_ROWS)), ("step", "f8", MAX_ROWS),
    ("projections", "f8", (2, RAYS * POINTS)),  # R y, and R step
    # The solution.
    ("multipliers", "f8", MAX_ROWS),  # y
    ("ray_forces", "f8", RAYS * POINTS),  # f
    ("qacc", "f8", DOFS), ("torques", "f8", DOFS),
    ("scratch", "f8", 12),
])  # fmt: skip
"""One step's working memory, so that the compiled code allocates nothing."""

MUJOCO_FIELDS = ("M", "qfrc_bias", "cdof", "cdof_dot", "site_xpos", "subtree_com")
"""What the controller reads of `mjData`, in the order of `Dynamics`."""


class Dynamics(NamedTuple):
    """One simulation's `MUJOCO_FIELDS`. `cdof` (DOFS, 6) is each DOF's motion about the centre, angular part first."""

    inertia: np.ndarray
    bias: np.ndarray
    cdof: np.ndarray
    cdof_dot: np.ndarray
    sites: np.ndarray
    centre: np.ndarray
