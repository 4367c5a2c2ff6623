"""The tolerances for each step of the optimiser."""

from dataclasses import replace

import numpy as np

from .problem import Tolerances


def _tightening(final: Tolerances, slack: float, loose_steps: int, steps: int) -> tuple[Tolerances, ...]:
    """Physical terms start `slack` times looser, so that the first steps, far from the answer, stay gentle."""
    factors = np.maximum(np.geomspace(slack, 1, loose_steps + 1), 1).tolist() + [1.0] * (steps - loose_steps - 1)
    return tuple(
        replace(
            final,
            floor=final.floor * factor,
            slide=final.slide * factor,
            force=final.force * factor**0.7,
            overlap=final.overlap * factor**0.5,
            creep=final.creep * factor**0.5,
        )
        for factor in factors
    )


FIT = _tightening(Tolerances(), slack=16, loose_steps=6, steps=10)
"""From a capture to a physical motion."""
SKETCH = _tightening(Tolerances(), slack=16, loose_steps=3, steps=6)
"""Enough to compare two plans."""
SETTLE = _tightening(
    Tolerances(turn=0.03, position=0.01, place=0.008, flatness=0.03, force=0.07), slack=4, loose_steps=1, steps=4
)
"""From a simulated motion to one whose contacts are exact."""
