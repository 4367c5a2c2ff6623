"""Restore, from a captured motion to one that a body could perform."""

import numpy as np
from threadpoolctl import threadpool_limits

from .core.motion.metrics import measure
from .core.motion.motion import Motion
from .core.progress import Progress, no_progress, stage
from .core.report import Report, Restoration
from .ptm.contacts.plan import plan_contacts
from .ptm.contacts.review import reviewed
from .ptm.denoise import denoised
from .ptm.floor import grounded
from .ptm.optimise.optimiser import optimise
from .ptm.optimise.schedules import FIT, SETTLE, for_size
from .ptm.simulate.tracking import helped_spans, simulate
from .ptm.standard import Standardised
from .ptm.stride import in_stride
from .ptm.tilt import levelled


def restore(motion: Motion, *, floor_height: float = 0.0, progress: Progress = no_progress) -> Restoration:
    """Re-perform `motion` on a floor at z = `floor_height`, from the same first place and heading."""
    size = motion.skeleton.size
    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        progress("Finding the floor", 0.0)
        before = measure(motion, floor_height)
        standard = Standardised.of(motion)
        level, tilt_deg = levelled(standard.motion, stage(progress, "Finding the floor", 0.01, 0.04))
        steady = denoised(level)
        plan = reviewed(steady, plan_contacts(level), stage(progress, "Finding contacts", 0.05, 0.08))
        reference = grounded(in_stride(steady, plan), plan)
        target = optimise(reference, plan, for_size(FIT, size), stage(progress, "Balancing", 0.08, 0.5))
        simulation = simulate(target, stage(progress, "Simulating", 0.5, 0.82))
        settled = optimise(simulation.motion, plan, for_size(SETTLE, size), stage(progress, "Settling", 0.82, 0.98))
        result = standard.like_original(settled, floor_height)

        simulated, help_bw = map(standard.per_original_frame, (simulation.simulated, simulation.help))
        moved = np.linalg.norm(settled.in_world()[0] - simulation.motion.in_world()[0], axis=-1)
        report = Report(
            before=before,
            after=measure(result, floor_height),
            simulated_share=float(simulated.mean()),
            residual_force_bw=help_bw.tolist(),
            helped_spans=helped_spans(simulated, help_bw, motion.fps),
            settling_mm=1000 * size * float(moved.mean()),
            tilt_deg=tilt_deg,
        )
    progress("Settling", 1.0)
    return Restoration(result, report)
