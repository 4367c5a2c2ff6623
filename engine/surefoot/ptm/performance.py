"""The physics of a restore: from a sound capture to a motion that a body has performed."""

import numpy as np

from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.physics_report import PhysicsReport
from ..core.progress import Enough, Progress, stage
from .contacts.plan import plan_contacts
from .contacts.review import reviewed
from .denoise import denoised
from .floor import grounded
from .optimise.optimiser import optimise
from .optimise.schedules import FIT, SETTLE, for_size
from .simulate.tracking import helped_spans, simulate
from .standard import Standardised
from .stride import in_stride
from .tilt import levelled


def perform(motion: Motion, options: Options, progress: Progress, enough: Enough) -> tuple[Motion, PhysicsReport]:
    """Re-perform `motion` on the floor, from the same first place and heading."""
    size = motion.skeleton.size
    standard = Standardised.of(motion)
    level, tilt_deg = levelled(standard.motion, stage(progress, "Finding the floor", 0.0, 0.04))
    steady = denoised(level)
    plan = reviewed(steady, plan_contacts(level), stage(progress, "Finding contacts", 0.05, 0.08))
    reference = grounded(in_stride(steady, plan), plan)
    target = optimise(reference, plan, for_size(FIT, size), stage(progress, "Balancing", 0.08, 0.5))
    simulation = simulate(target, stage(progress, "Simulating", 0.5, 0.83))
    settled = optimise(simulation.motion, plan, for_size(SETTLE, size), stage(progress, "Settling", 0.83, 1.0))

    simulated, help_bw = map(standard.per_original_frame, (simulation.simulated, simulation.help))
    moved = np.linalg.norm(settled.in_world()[0] - simulation.motion.in_world()[0], axis=-1)
    return standard.like_original(settled, options.floor_height), PhysicsReport(
        simulated_share=float(simulated.mean()),
        residual_force_bw=help_bw.tolist(),
        helped_spans=helped_spans(simulated, help_bw, motion.fps),
        settling_mm=1000 * size * float(moved.mean()),
        tilt_deg=tilt_deg,
    )
