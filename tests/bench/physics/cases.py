"""The cases, and their scores."""

import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

import surefoot
from surefoot.core.motion.metrics import measure
from tools.environment import ROOT

SHARED = ROOT.parent / "shared"
# The inputs, and what they are scored against.
FOLDERS = {
    "real": ("real", "real"),
    "degraded": ("degraded/input", "degraded/truth"),
    "clean": ("clean", "clean"),
    "flawed": ("flawed/input", "flawed/truth"),
    "filmed": ("flawed/filmed", "flawed/truth"),
    "props": ("props/input", "props/truth"),
}
HARD = ("real", "degraded", "flawed")


def import_yardstick(module):
    if (yardstick := str(SHARED / "yardstick")) not in sys.path:
        sys.path.append(yardstick)
    return import_module(module)


class Case(NamedTuple):
    folder: str
    name: str

    def __str__(self):
        return f"{self.folder}/{self.name}"

    def path(self, side):
        return SHARED / "cases" / FOLDERS[self.folder][side] / f"{self.name}.npz"

    def load(self):
        return surefoot.load(self.path(0))

    def measures(self, motion):
        """The yardstick's, and one of our own."""
        with tempfile.TemporaryDirectory() as scratch:
            surefoot.save(motion, path := Path(scratch) / "result.npz")
            return import_yardstick("score").score(path, self.path(1)) | {
                "near_skate_mm": measure(motion).near_skate_mm
            }

    def score(self, motion, physics):
        """With the figures of the physics' report."""
        return self.measures(motion) | {
            "succeeded": physics.succeeded,
            "simulated_share": physics.simulated_share,
            "residual_bw": np.mean(physics.residual_force_bw),
            "peak_residual_bw": max(physics.residual_force_bw),
            "tracking_error_mm": physics.tracking_error_mm,
            "settling_mm": physics.settling_mm,
            "adapting_over_length": physics.adaptation_seconds / motion.seconds,
        }


def cases_in(folders):
    paths = ((folder, sorted((SHARED / "cases" / FOLDERS[folder][0]).glob("*.npz"))) for folder in folders)
    return [Case(folder, path.stem) for folder, found in paths for path in found]


def for_each(work, cases, workers):
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for the processes started below
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        return dict(zip(cases, pool.map(work, cases), strict=True))


def column(scores, name, folders=FOLDERS):
    """Each case's figure, where it has one."""
    found = {case: float(row[name]) for case, row in scores.items() if case.folder in folders}
    return {case: figure for case, figure in found.items() if not np.isnan(figure)}


def mean(scores, name, folders=FOLDERS):
    return np.mean(list(column(scores, name, folders).values()) or [np.nan])
