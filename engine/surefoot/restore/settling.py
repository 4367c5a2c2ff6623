"""The settling stage: simulated feet creep by about a millimetre a frame, so the optimiser makes the contacts exact."""

import numpy as np

from ..core.motion.motion import Motion
from ..core.physics_report import JOINT_LIMIT, MAX_JOINT_EXCESS_DEG, PhysicsReport
from ..core.progress import Progress, bind_stage, no_progress
from ..core.scene.anatomy import measure_joint_excess
from .blending import remove_slow_errors
from .tracking.ground_forces import measure_ground_forces, read_normals, tabulate_contacts
from .tracking.result import TrackingResult, find_helped_spans
from .trajectory import Trajectory, measure_slow_drift, settle_contacts


def settle_tracking(
    trajectory: Trajectory, tracked: TrackingResult, progress: Progress = no_progress
) -> tuple[Motion, PhysicsReport]:
    """The settled motion at the original's size, rate and place, and the report of its simulation."""
    clip, plan, rollout = trajectory.clip, trajectory.plan, tracked.rollout
    size = clip.original.skeleton.size
    settled = trajectory.target
    if not trajectory.estimate.trust.is_sound:  # for a sound clip the simulation is only a check, and gives the forces
        steadied = remove_slow_errors(tracked.motion, tracked.tracker.target, trajectory.settings.pose_smoothing)
        settled = settle_contacts(trajectory, steadied, bind_stage(progress, "Settling", 0.0, 1.0))
    forces, normals = (
        clip.forces_to_original(read(tracked), settled) for read in (measure_ground_forces, read_normals)
    )
    result = trajectory.to_original(settled)
    simulated, held_up, residual_bw, down = map(
        clip.per_original_frame, (rollout.simulated, plan.held_up, rollout.residual_bw, plan.down)
    )
    # A slow shift of the whole path changes no force, so it is not counted.
    shifted = tracked.motion.shifted(-measure_slow_drift(trajectory, tracked.motion) * [1, 1, 0])
    moved = np.linalg.norm(settled.in_world()[0] - shifted.in_world()[0], axis=-1)
    exceeded = rollout.exceeded_limits
    if measure_joint_excess(result.rotations).max() > MAX_JOINT_EXCESS_DEG:
        exceeded.append(JOINT_LIMIT)
    return result, PhysicsReport(
        simulated_share=float(simulated.mean()),
        residual_force_bw=residual_bw.round(5).tolist(),
        helped_spans=find_helped_spans(simulated, held_up, residual_bw, result.fps),
        settling_mm=1000 * size * float(moved.mean()),
        tilt_deg=float(trajectory.estimate.assumptions.tilt_deg.max()),
        contacts=tabulate_contacts(result, forces, normals, down),
        succeeded=rollout.succeeded and not exceeded,
        exceeded_limits=exceeded,
        tracking_error_mm=size * rollout.tracking_error_mm,
        peak_torque_share=float(rollout.outcomes["torque_share"].max()),
        adaptation_seconds=tracked.adaptation_seconds,
    )
