"""The physics of a restore: from a sound capture to a motion that a body has performed."""

from dataclasses import replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.physics_report import PhysicsReport
from ..core.progress import Enough, Progress, bind_stage, no_progress, scale_progress
from .tracking.ground_forces import measure_ground_forces, tabulate_contacts
from .tracking.result import TrackingResult, find_helped_spans
from .tracking.track import track
from .trajectory import Trajectory


def track_and_settle(
    prepared: Trajectory, options: Options, progress: Progress, enough: Enough
) -> tuple[Motion, PhysicsReport]:
    """Re-perform the prepared motion in the simulator."""
    simulated_at = 0.45 if options.quality == "fast" else 0.97
    rehearsal = track(prepared, options, scale_progress(progress, 0.0, simulated_at), enough)
    result, report = settle_tracking(prepared, rehearsal, scale_progress(progress, simulated_at, 1.0))
    return result, replace(report, quality=options.quality)


def settle_tracking(
    prepared: Trajectory, rehearsal: TrackingResult, progress: Progress = no_progress
) -> tuple[Motion, PhysicsReport]:
    """The simulated motion with exact contacts, at the original's size, rate and place."""
    standard, plan, take = prepared.standard, prepared.plan, rehearsal.rollout
    size = standard.original.skeleton.size
    exact = prepared.settled(rehearsal.motion, bind_stage(progress, "Settling", 0.0, 0.8))
    forces = standard.forces_to_original(
        measure_ground_forces(rehearsal, bind_stage(progress, "Settling", 0.8, 1.0)), exact
    )
    result = prepared.to_original(exact)
    simulated, held_up, help_bw, down = map(
        standard.per_original_frame, (take.simulated, plan.held_up, take.residual_bw, plan.down)
    )
    moved = np.linalg.norm(exact.in_world()[0] - rehearsal.motion.in_world()[0], axis=-1)
    return result, PhysicsReport(
        simulated_share=float(simulated.mean()),
        residual_force_bw=help_bw.round(5).tolist(),
        helped_spans=find_helped_spans(simulated, held_up, help_bw, result.fps),
        settling_mm=1000 * size * float(moved.mean()),
        tilt_deg=prepared.tilt_deg,
        contacts=tabulate_contacts(result, forces, down),
        succeeded=take.succeeded,
        tracking_error_mm=size * take.tracking_error_mm,
        peak_torque_share=float(take.outcomes["torque_share"].max()),
        adaptation_seconds=rehearsal.adaptation_seconds,
    )
