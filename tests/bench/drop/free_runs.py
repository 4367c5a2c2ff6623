"""Long runs in which the character does not return to its clip."""

import numpy as np

from .observing import Observed
from .trials import Trial

SECONDS = 20
STAYS_DOWN_EVERY = 4
"""One run in this many does not get up, so that lying is watched too."""


def _faults(trial):
    gets_up = trial.seed % STAYS_DOWN_EVERY > 0
    seen = Observed(trial.response(SECONDS - trial.frame / trial.clip.fps, free=True, gets_up=gets_up))
    return {
        "Does not explode": seen.explodes(),
        "Does not thrash on the floor": seen.thrashes(),
        "Does not freeze in mid-step": seen.freezes(),
        "Ends on its feet, unless told to stay down": gets_up and not seen.upright[-1],
    }


def run_free(verdicts, each, sources, count):
    random = np.random.default_rng(0)
    trials = []
    for seed, place in enumerate(random.permutation(count)):
        newtons, degrees, frame = random.uniform(100, 2000), random.uniform(0, 360), int(random.integers(30, 90))
        trials.append(Trial(sources[place % len(sources)], newtons, degrees, frame, seed))
    faults = each(_faults, trials)
    verdicts.heading(f"Free runs: {count} of {SECONDS} s, pushed with 100 to 2000 N")
    for label in next(iter(faults.values())):
        verdicts.share(label, {trial: not found[label] for trial, found in faults.items()})
