"""Mutation fuzzing of every reader, under a cap on memory: `python -m tests.bench.fuzz [SECONDS [FIRST_SEED]]`."""

import itertools
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from functools import partial
from pathlib import Path

from surefoot.core.formats import SUFFIXES
from tests.bench.verdicts import Verdicts
from tests.fuzzing import is_refused, read_and_measure, sound_files
from tools.environment import ROOT
from tools.sample_clip import make_sample_clip

MOST_SECONDS, MOST_BYTES = 5, 2**32
"""Of CPU for one file, and of address space."""


class Hang(BaseException):
    """No reader may take it for damage."""


def main(seconds=120, first_seed=0):
    verdicts, faults, outcomes = Verdicts(explain=True), {}, Counter()
    signal.signal(signal.SIGPROF, _hang)
    with tempfile.TemporaryDirectory() as folder:
        readers = sound_files(Path(folder), make_sample_clip(1)) | _real_files(Path(folder, "real"))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        spent, seeds = dict.fromkeys(readers, 0.0), {path: itertools.count(first_seed) for path in readers}
        while sum(spent.values()) < seconds:
            path, start = min(spent, key=spent.get), time.process_time()
            seed = next(seeds[path])
            try:
                signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
                outcomes["refused" if is_refused(path, readers[path], seed) else "read"] += 1
            except (Exception, Hang) as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                faults.setdefault((*place[:2], str(error)[:40]), f"{path.name}, seed {seed}: {error!r:.200} in {place}")
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
            spent[path] += time.process_time() - start
    verdicts.heading(f"Fuzzing {len(readers)} files")
    verdicts.line("damaged files", f"{outcomes['refused']} refused, {outcomes['read']} read")
    verdicts.line("kinds of crash, hang or warning", str(len(faults)), "0", not faults, faults.values())
    return verdicts.all_met


def _real_files(folder):
    if (real := ROOT.parent / "shared" / "files").is_dir():
        shutil.copytree(real, folder, copy_function=shutil.copyfile)
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix in SUFFIXES and path.parent.name != "preprocess")
    return {path: partial(read_and_measure, path) for path in paths}


def _hang(*_):
    raise Hang


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
