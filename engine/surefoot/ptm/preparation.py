"""From a sound capture to the physical motion that the simulator tracks."""

from dataclasses import dataclass

from ..core.motion.motion import Motion
from ..core.progress import Progress, stage
from .contacts.plan import ContactPlan, plan_contacts
from .contacts.review import reviewed
from .denoise import denoised
from .floor import grounded
from .optimise.optimiser import optimise
from .optimise.schedules import FIT, for_size
from .standard import Standardised
from .stride import in_stride
from .tilt import levelled


@dataclass(frozen=True)
class Preparation:
    """`target` and `plan` are for the standard clip: an adult's, on the floor at z = 0."""

    standard: Standardised
    tilt_deg: float
    plan: ContactPlan
    target: Motion


def prepare(motion: Motion, progress: Progress) -> Preparation:
    standard = Standardised.of(motion)
    level, tilt_deg = levelled(standard.motion, stage(progress, "Finding the floor", 0.0, 0.08))
    steady = denoised(level)
    plan = reviewed(steady, plan_contacts(level), stage(progress, "Finding contacts", 0.1, 0.16))
    reference = grounded(in_stride(steady, plan), plan)
    target = optimise(reference, plan, for_size(FIT, motion.skeleton.size), stage(progress, "Balancing", 0.16, 1.0))
    return Preparation(standard, tilt_deg, plan, target)
