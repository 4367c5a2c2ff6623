"""Schedules: the tolerances for each Gauss-Newton step in turn."""

from dataclasses import replace

from .settings import Tolerances

Schedule = tuple[Tolerances, ...]


def build_schedule(final: Tolerances, loose_steps: int, steps: int, slack: float = 16) -> Schedule:
    """Continuation: the physical terms start `slack` times looser, so that the first steps do not overshoot."""
    factors = [slack ** max(1 - step / loose_steps, 0) for step in range(steps)]
    return tuple(
        replace(
            final,
            floor=final.floor * factor,
            slide=final.slide * factor**1.5,
            force=final.force * factor**0.7,
            overlap=final.overlap * factor**0.5,
            creep=final.creep * factor**0.7,
            skid=final.skid * factor**0.5,
        )
        for factor in factors
    )


FIT = build_schedule(Tolerances(), loose_steps=6, steps=10)
"""From a capture to a physical motion."""
PLACING_STEPS = 6
"""After this many steps of `FIT` the feet hardly move any more."""
SKETCH = build_schedule(Tolerances(slide=0.004, creep=0.03, place=1.0, force=0.013), loose_steps=3, steps=6)
"""A quick, rough fit, for comparing the costs of two contact plans."""
SETTLE = build_schedule(
    Tolerances(
        turn=0.03,
        position=0.01,
        place=0.008,
        height=0.008,
        flatness=0.008,
        slide=2e-4,
        creep=0.005,
        skid=0.2,
        joint_range=0.003,
        force=0.012,
    ),
    loose_steps=2,
    steps=4,
)
"""From a simulated motion to one whose contacts are exact."""


def scale_clearance(schedule: Schedule, size: float) -> Schedule:
    """A small body is solved enlarged, and its swinging feet must still clear the floor once it has shrunk back."""
    return tuple(replace(step, clearance=step.clearance / min(max(size, 0.5), 1)) for step in schedule)


def loosen_pose(schedule: Schedule, factor: float) -> Schedule:
    """Scale the tolerances that hold the pose to the reference."""
    return tuple(replace(step, turn=step.turn * factor, position=step.position * factor) for step in schedule)
