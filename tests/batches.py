"""Helpers that write a library of clips, run `surefoot restore` on it, and read what it wrote."""

import csv
import subprocess
import sys
import time

import psutil

import surefoot
from surefoot.batch.table import TABLE_NAME


def write_library(folder, motion, count):
    """Clips that share one file name, each with its own length. Returns the lengths by the names of their results."""
    for number in range(count):
        surefoot.save(motion[: 20 + number], folder / f"day{number}" / "take.npz")
    return {f"day{number}_take.npz": 20 + number for number in range(count)}


def lengths(folder):
    return {path.name: len(surefoot.load(path)) for path in folder.glob("*.npz")}


def table(folder):
    with (folder / TABLE_NAME).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def started(folder, *arguments, **more):
    command = [sys.executable, "-m", "surefoot", "restore", *arguments]
    return psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **more)


def until(found, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def running(processes, word=""):
    """Those that are alive, with this word in their command."""
    found = []
    for process in processes:
        try:
            if process.status() != psutil.STATUS_ZOMBIE and word in " ".join(process.cmdline()):
                found.append(process)
        except psutil.NoSuchProcess:
            continue
    return found
