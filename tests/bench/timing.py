"""Each feature, by each way to use it, on the project's own clip at three lengths."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

import surefoot
from surefoot.batch.process_pool import count_usable_cores
from tests.flaws import lost
from tools.sample_clip import add_capture_faults, make_sample_clip

from . import ways

LENGTHS = 3, 30, 300
FIRST_FRAME = 60
"""In mid-walk, so that the shortest clip holds the jump."""
WARM_SHARE, MOST_GROWTH, MOST_MEGABYTES = 0.08, 11, 2000
CLICK_SECONDS = {"restore": 0.35, "redo a contact": 0.2}
"""In Blender, on the shortest clip. The longer ones are held to `WARM_SHARE`."""
COLD_LENGTH, COLD_SECONDS, HELP_SECONDS, ENGINE_START_SECONDS = 10, 6, 0.3, 5
CLIPS_A_CORE, LEAST_BUSY = 8, 0.8
COLD = "command line, cold"
WAYS = {"Python": ways.in_python, "server": ways.through_server, "Blender": ways.in_blender, COLD: ways.on_command_line}
FEATURES = {
    "restore": tuple(WAYS),
    "redo a contact": ("Python", "Blender"),
    "retarget": ("Blender",),
    "hand-keyed": ("Python",),
    "smooth and pin": ("Python",),
    "check": ("Python", "server", COLD),
    "react": ("Python", COLD),
    "convert": ("Python", COLD),
}


def with_peak_memory(work, *arguments):
    """What `work` returns, and the most megabytes that the processes it starts held together."""
    peak = 0
    with ThreadPoolExecutor() as pool:
        result = pool.submit(work, *arguments)
        while not wait([result], timeout=0.2).done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))
    return result.result(), peak / 1e6


def run_timing(verdicts, folder, short):
    lengths = LENGTHS[:-1] if short else LENGTHS
    whole = add_capture_faults(make_sample_clip(lengths[-1] + 2))[FIRST_FRAME:]
    clips = {length: folder / f"{length}.npz" for length in (*lengths, COLD_LENGTH)}
    for length, path in clips.items():
        surefoot.save(whole[: round(length * whole.fps)], path)

    verdicts.heading(f"{'Seconds for a clip of':38}" + "".join(f"{length:8} s" for length in lengths) + "   peak MB")
    seconds, megabytes = {}, {}
    for row in ((feature, way) for feature, its_ways in FEATURES.items() for way in its_ways):
        runs = [with_peak_memory(WAYS[row[1]], row[0], clips[lengths[0]], clips[each], folder) for each in lengths]
        seconds[row], megabytes[row] = [took for took, _ in runs], max(peak for _, peak in runs)
        cells = "".join(f"{took:10.3f}" for took in seconds[row])
        print(f"  {', '.join(row):36}{cells}{megabytes[row]:10.0f}", flush=True)

    verdicts.heading("Targets")
    warm = {(way, length): seconds["restore", way][index] / length
            for way in WAYS if way != COLD for index, length in enumerate(lengths) if index}  # fmt: skip
    verdicts.worst("a warm restore, over the clip's length", warm, WARM_SHARE)
    for feature, limit in CLICK_SECONDS.items():
        took = seconds[feature, "Blender"][0]
        verdicts.line(f"{feature}, {lengths[0]} s, from the click", f"{took:.2f} s", f"{limit} s", took <= limit)
    growths = {row: took[-1] / took[-2] for row, took in seconds.items() if row[0] != "smooth and pin"}
    verdicts.worst("time for ten times the frames", growths, MOST_GROWTH)
    verdicts.worst("peak memory, MB", megabytes, MOST_MEGABYTES)
    _judge_starts(verdicts, folder, clips[COLD_LENGTH])
    _judge_library(verdicts, folder, clips[COLD_LENGTH])


def _judge_starts(verdicts, folder, sound):
    broken = folder / "broken.npz"
    surefoot.save(lost(surefoot.load(sound), slice(150, 160), seed=0), broken)
    for label, took, limit in (
        (f"a cold restore of {COLD_LENGTH} s", ways.on_command_line("restore", None, sound, folder), COLD_SECONDS),
        ("the same with a lost pose", ways.on_command_line("restore", None, broken, folder), COLD_SECONDS),
        ("--help", ways.command_seconds(folder, "--help"), HELP_SECONDS),
        ("the engine's start", ways.engine_start(folder), ENGINE_START_SECONDS),
    ):
        verdicts.line(label, f"{took:.2f} s", f"{limit} s", took <= limit)


def _judge_library(verdicts, folder, clip):
    """A worker's two threads already use more than one core, so this asks how busy the workers keep all of them."""
    cores, library = count_usable_cores(), folder / "library"
    library.mkdir()
    for number in range(CLIPS_A_CORE * cores):
        shutil.copy(clip, library / f"{number}.npz")
    before = sum(os.times()[2:4])
    took = ways.command_seconds(folder, "restore", library, "-o", "restored/")
    busy = (sum(os.times()[2:4]) - before) / (took * cores)
    measured = f"{busy:.0%}, in {took:.1f} s for {CLIPS_A_CORE * cores} clips"
    verdicts.line(f"a library keeps {cores} cores busy", measured, f"{LEAST_BUSY:.0%}", busy >= LEAST_BUSY)
