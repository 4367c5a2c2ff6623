"""The paper's ablations: each part of the method is switched off in turn, in free runs. They have no targets."""

from functools import partial

import numpy as np

from surefoot.core.drop.settings import DropSettings
from surefoot.core.drop.simulation import Simulation
from surefoot.core.motion.metrics import measure

from .observing import Observed
from .trials import PUSH_SECONDS, around

VARIANTS = {
    "The whole method": DropSettings(),
    "The prior's mean in place of a batch": DropSettings(prior_mean=True),
    "No contact or range of motion": DropSettings(contact_and_range=False),
    "No soft correction": DropSettings(soft_correction=False),
}
FORCES = (400, 700)
RECOVERING, LATER = (PUSH_SECONDS, 1.5), (2.5, 3.5)
"""Seconds from the push."""


def _outcome(settings, trial):
    simulation = Simulation(trial.scene(free=True), settings)
    simulation.advance(trial.frame_after(LATER[1]))
    motion = simulation.build_motion(0, trial.frame_after(PUSH_SECONDS), simulation.frames_done)
    energies, metrics = simulation.collect_prior_energies(0), measure(motion)  # these clips have a step for each frame
    spans = [energies[slice(*map(trial.frame_after, span))] for span in (RECOVERING, LATER)]
    return *spans, Observed(motion).down.any(), metrics.unexplained_bw, metrics.penetration_mm


def _mean_energy(spans):
    """mm^2, over the steps in which the prior drives the body: it does not in a fall."""
    energies = np.concatenate(spans)
    return f"{1e6 * np.nanmean(energies):.1f}" if np.isfinite(energies).any() else "none"


def run_ablations(verdicts, each, sources, directions):
    for newtons in FORCES:
        trials = around(sources, newtons, directions)
        verdicts.heading(f"Ablations: {len(trials)} free runs at {newtons} N, with the prior's energy in mm^2")
        row = "{:>11}{:>8}{:>7}{:>16}{:>16}".format
        verdicts.line("", row("recovering", "later", "fell", "unexplained_bw", "penetration_mm"))
        for name, settings in VARIANTS.items():
            recovering, later, *columns = zip(*each(partial(_outcome, settings), trials).values(), strict=True)
            fell, unexplained, penetration = np.mean(columns, axis=1)
            energies = _mean_energy(recovering), _mean_energy(later)
            verdicts.line(name, row(*energies, f"{fell:.0%}", f"{unexplained:.3f}", f"{penetration:.1f}"))
