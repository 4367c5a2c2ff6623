"""Times every way to restore the project's own clip, and tests DROP, against the targets."""

import argparse
import os
import platform
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

import surefoot
from tools.blender import run_in_blender
from tools.sample_clip import as_captured, performance

from . import ways
from .drop.run import PARTS as DROP_PARTS
from .drop.run import run_drop
from .physics.ablations import run_ablations
from .physics.cases import SHARED
from .physics.scores import run_scores
from .repair import run_repair
from .verdicts import Verdicts

ON_CASES = {"fast": run_scores, "best": partial(run_scores, quality="best"), "learning": run_ablations}
PARTS = ("restore", "repair", *ON_CASES, *DROP_PARTS)
SHORT_BUDGET = 3
"""For adaptation, in lengths of each clip."""
ENGINE_START_SECONDS = 5
MOST_MEGABYTES = 2000
# A warm way must take no longer than the clip plays. The command line also pays for starting Python.
WARM_WAYS = {"Python": ways.in_python, "Server": ways.through_server, "Blender, click to keys": ways.in_blender}
COLD_WAYS = {"Command line, cold": ways.on_command_line}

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


def with_peak_memory(work, *arguments):
    """What `work` returns, and the most megabytes that the processes it starts held together."""
    peak = 0
    with ThreadPoolExecutor() as pool:
        result = pool.submit(work, *arguments)
        while not wait([result], timeout=0.05).done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))
    return result.result(), peak / 1e6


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


def print_row(way, clip, seconds, megabytes, target, verdict):
    print(f"{way:24}{clip:>6}{seconds:>10}{megabytes:>9}  {target:18}{verdict}".rstrip(), flush=True)


def print_timing(way, clip, seconds, megabytes, limit):
    """Returns whether the target, if there is one, was met."""
    met = limit is None or (seconds <= limit and megabytes < MOST_MEGABYTES)
    target, verdict = ("", "") if limit is None else (f"{limit} s, {MOST_MEGABYTES} MB", "met" if met else "MISSED")
    print_row(way, clip, f"{seconds:.2f}", f"{megabytes:.0f}", target, verdict)
    return met


def run_restore(folder, short_only):
    # The short clip starts in mid-walk, so that it holds the jump.
    motions = {3: performance(5)[60:]} if short_only else {3: performance(5)[60:], 300: performance(300)}
    print_row("", "clip", "seconds", "peak MB", "target", "")
    met = [print_timing("Engine start", "", *with_peak_memory(ways.engine_start, folder), ENGINE_START_SECONDS)]
    for seconds, motion in motions.items():
        clip = folder / f"{seconds}.npz"
        surefoot.save(as_captured(motion), clip)
        for name, way in (WARM_WAYS | COLD_WAYS).items():
            timing = with_peak_memory(way, folder / "3.npz", clip, folder)
            met.append(print_timing(name, f"{seconds} s", *timing, seconds if name in WARM_WAYS else None))
    return all(met)


def main():
    parser = argparse.ArgumentParser(prog="build.py bench", description=__doc__)
    parser.add_argument("--short", action="store_true", help="no five-minute clip, less adapting, fewer pushes")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="parts")
    parser.add_argument("--explain", action="store_true", help="name each push that misses a target")
    parser.add_argument("--workers", type=int, help="processes; by default one for each core")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if {"restore", "speed"} & {*arguments.only}:
            describe_machine(Path(scratch))
        met = "restore" not in arguments.only or run_restore(Path(scratch), arguments.short)
        verdicts = Verdicts(arguments.explain)
        if "repair" in arguments.only:
            run_repair(verdicts, arguments.short)
        for part in (part for part in ON_CASES if part in arguments.only):
            if (SHARED / "cases").is_dir():
                ON_CASES[part](verdicts, arguments.workers, budget=SHORT_BUDGET if arguments.short else None)
            else:
                print(f"\nSkipped {part}: it needs the cases and the yardstick in ../shared.")
        run_drop(verdicts, Path(scratch), arguments.only, arguments.short, arguments.workers)
        return met and verdicts.all_met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
