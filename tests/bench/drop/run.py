"""Runs the parts of DROP's benchmark."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from .ablations import run_ablations
from .clips import CORPUS, SOURCES, restored
from .free_runs import run_free
from .people import STANDING, run_people
from .pushes import run_falls, run_pushes
from .speed import run_speed

PARTS = ("pushes", "people", "falls", "free", "ablations", "speed")


class Size(NamedTuple):
    clips: int
    directions: int
    free_runs: int
    ablation_directions: int


FULL, SHORT = Size(len(SOURCES), 8, 250, 4), Size(3, 4, 12, 2)


def run_drop(verdicts, folder, parts, short, workers):
    size = SHORT if short else FULL
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for the processes started below
    if "speed" in parts:
        run_speed(verdicts, folder)
    on_clips = {
        "pushes": (run_pushes, size.directions),
        "people": (run_people, 1 if short else len(STANDING)),
        "falls": (run_falls, size.directions),
        "free": (run_free, size.free_runs),
        "ablations": (run_ablations, size.ablation_directions),
    }
    wanted = [part for part in on_clips if part in parts]
    if wanted and not CORPUS.is_dir():
        print(f"\nSkipped {', '.join(wanted)}: they need the studio clips in ../shared/mocap.")
    elif wanted:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:

            def each(work, items):
                return dict(zip(items, pool.map(work, items), strict=True))

            sources = list(each(restored, SOURCES[: size.clips]))
            for run, count in map(on_clips.get, wanted):
                run(verdicts, each, sources, count)
