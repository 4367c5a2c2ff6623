"""Measures Surefoot's speed, quality and endurance against their targets."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

from tools.blender import run_in_blender
from tools.environment import ROOT

from .drop.run import PARTS as DROP_PARTS
from .drop.run import run_drop
from .physics.ablations import run_ablations, run_hard_windows
from .physics.cases import SHARED
from .physics.outcomes import run_outcomes, run_sweep
from .physics.scores import run_baseline, run_scores
from .repair import run_repair
from .retarget import run_retarget
from .timing import run_timing
from .verdicts import Verdicts

ON_CASES = {
    "baseline": run_baseline,
    "fast": run_scores,
    "best": partial(run_scores, quality="best"),
    "outcomes": run_outcomes,
    "sweep": run_sweep,
    "learning": run_ablations,
    "hard": run_hard_windows,
}
PROGRAMS = ("blender_speed", "cancelling", "oversized", "soak", "fuzz", "cluster", "install", "windows")
"""Parts that each have a command of their own, and a process."""
PARTS = ("timing", "repair", "retarget", *ON_CASES, *DROP_PARTS, *PROGRAMS)
ON_REQUEST = ("cluster", "install", "windows")
"""One needs the `ray` extra, and the others download gigabytes."""
SHORT_BUDGET = 3
"""For adaptation, in lengths of each clip."""

_BLAS_IN_BLENDER = """
import bpy, numpy, pathlib, sys, time
matrix = numpy.ones((1000, 1000))
matrix @ matrix
started = time.perf_counter()
matrix @ matrix
gflops = 2 / (time.perf_counter() - started)
about = f"Blender {bpy.app.version_string}, numpy {numpy.__version__}, its BLAS at {gflops:.0f} GFLOPS"
pathlib.Path(sys.argv[-1]).write_text(about)
"""


def describe_machine(folder):
    libraries = [library for library in threadpool_info() if library["user_api"] == "blas"]
    blas = {f"{each['internal_api']} {each['version']} ({each.get('architecture')})" for each in libraries}
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    memory = psutil.virtual_memory().total / 2**30
    print(f"{platform.system()} {platform.machine()}, {cores} cores, {memory:.0f} GiB")
    print(f"Python {platform.python_version()}, BLAS: {', '.join(sorted(blas)) or 'built into numpy'}")
    (folder / "about.py").write_text(_BLAS_IN_BLENDER)
    run_in_blender(folder / "about.py", [folder / "about.txt"], folder / "profile")
    print((folder / "about.txt").read_text(), end="\n\n")


def main():
    parser = argparse.ArgumentParser(prog="build.py bench", description=__doc__)
    parser.add_argument(
        "--short", action="store_true", help="no five-minute clip, less adapting, fewer pushes and parts"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, help="parts")
    parser.add_argument("--explain", action="store_true", help="name each run that misses a target")
    parser.add_argument("--workers", type=int, help="processes; by default one for each core")
    arguments = parser.parse_args()
    left_out = PROGRAMS if arguments.short else ON_REQUEST
    arguments.only = arguments.only or [part for part in PARTS if part not in left_out]
    with tempfile.TemporaryDirectory() as scratch:
        if {"timing", "speed", "blender_speed"} & {*arguments.only}:
            describe_machine(Path(scratch))
        verdicts = Verdicts(arguments.explain)
        if "timing" in arguments.only:
            run_timing(verdicts, Path(scratch), arguments.short)
        if "repair" in arguments.only:
            run_repair(verdicts, arguments.short)
        if "retarget" in arguments.only:
            run_retarget(verdicts, Path(scratch))
        for part in (part for part in ON_CASES if part in arguments.only):
            if (SHARED / "cases").is_dir():
                ON_CASES[part](verdicts, arguments.workers, budget=SHORT_BUDGET if arguments.short else None)
            else:
                print(f"\nSkipped {part}: it needs the cases and the yardstick in ../shared.")
        run_drop(verdicts, Path(scratch), arguments.only, arguments.short, arguments.workers)
    programs = [part for part in PROGRAMS if part in arguments.only]
    codes = [subprocess.run([sys.executable, "-m", f"{__package__}.{part}"], cwd=ROOT).returncode for part in programs]
    return verdicts.all_met and not any(codes)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
