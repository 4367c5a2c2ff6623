"""The tolerances for each step of the optimiser."""

from dataclasses import replace

from .problem import Tolerances

_SLACK = 16
_CLOSENESS_SPAN = 16
"""How many times tighter the pose is held at a closeness of 1 than at 0."""


def build_schedule(final: Tolerances, loose_steps: int, steps: int) -> tuple[Tolerances, ...]:
    """Physical terms start loose, so that the first steps, far from the answer, stay gentle."""
    factors = [_SLACK ** max(1 - step / loose_steps, 0) for step in range(steps)]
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
"""Of those, after which the feet hardly move any more."""
SKETCH = build_schedule(Tolerances(slide=0.004, creep=0.03, place=1.0), loose_steps=3, steps=6)
"""Enough to compare two plans."""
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
        force=0.05,
    ),
    loose_steps=2,
    steps=4,
)
"""From a simulated motion to one whose contacts are exact."""


def scale_clearance(schedule: tuple[Tolerances, ...], size: float) -> tuple[Tolerances, ...]:
    """A small body is solved enlarged, and its swinging feet must still clear the floor once it has shrunk back."""
    return tuple(replace(step, clearance=step.clearance / min(max(size, 0.5), 1)) for step in schedule)


def apply_closeness(schedule: tuple[Tolerances, ...], closeness: float) -> tuple[Tolerances, ...]:
    """From 0 to 1. A half changes nothing."""
    give = _CLOSENESS_SPAN ** (0.5 - closeness)
    return tuple(replace(step, turn=step.turn * give, position=step.position * give) for step in schedule)
