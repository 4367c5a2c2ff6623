"""Jobs past the engine's limits: what each refusal costs it, and whether it answers others meanwhile.

python -m tests.bench.oversized
"""

import io
import json
import math
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from surefoot.core.formats import clip
from tests.bench.verdicts import Verdicts
from tests.engines import serving
from tools.sample_clip import make_sample_clip

MOST_CPU_SECONDS, MOST_MEGABYTES, MOST_CPU_BETWEEN_ANSWERS = 2.0, 600, 0.5
_MEGABYTE = 2**20


def zipped(arrays, zeros=()):
    """`zeros` maps further names to the shapes of arrays of bytes, which are never in memory whole."""
    file = io.BytesIO()
    np.savez_compressed(file, **{name: array for name, array in arrays.items() if name not in zeros})
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, shape in dict(zeros).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, {"descr": "|u1", "fortran_order": False, "shape": shape})
                for left in range(math.prod(shape), 0, -_MEGABYTE):
                    member.write(bytes(min(left, _MEGABYTE)))
    return np.frombuffer(file.getvalue(), np.uint8)


def requests():
    """Each with its name, body and headers."""
    sound = clip.to_arrays(make_sample_clip(1))
    yield "a stated length of 1 TB", None, {"Content-Length": str(2**40)}
    yield "256 MB in chunks", (bytes(_MEGABYTE) for _ in range(256)), {}
    yield "256 MB that are no zip", bytes(256 * _MEGABYTE), {}
    heavy = zipped(sound, {"masks": (30, 2048, 2048)})
    texts = np.frombuffer(json.dumps({"flaws": [0] * 10**6}).encode(), np.uint8)
    for name, body in {
        "poses that unpack to 1.1 GB": lambda: zipped(sound, {"poses": (18_000_000, 66)}),
        "14 million frames in 0.9 GB": lambda: zipped(sound, {"poses": (14_000_000, 66)}),
        "16 people of 120 MB each": lambda: zipped(sound | {f"person{number}": heavy for number in range(2, 17)}),
        "a second person of 300 MB": lambda: zipped(sound, {"person2": (300 * _MEGABYTE,)}),
        "a second person of 250 MB of zeros": lambda: zipped(sound, {"person2": (250 * _MEGABYTE,)}),
        "choices of 50 MB": lambda: zipped(sound, {"choices": (50 * _MEGABYTE,)}),
        "a million malformed flaws": lambda: zipped(sound | {"choices": texts}),
        "50,000 arrays": lambda: zipped(sound | {f"array{number}": 0 for number in range(50_000)}),
    }.items():
        yield name, body().tobytes(), {}


def cost_of(served, body, headers):
    """The status, and the engine's CPU seconds, added megabytes, and most CPU seconds between answers to others."""
    process = psutil.Process(served.process.pid)
    times, sizes = [sum(process.cpu_times()[:2])], [process.memory_info().rss]
    with ThreadPoolExecutor(2) as pool:
        refusal = pool.submit(served.ask, "PUT", "/jobs/large", body, **headers)
        while True:
            finished, answer = refusal.done(), pool.submit(served.ask, "GET", "/health")
            while True:
                time.sleep(0.01)
                sizes.append(process.memory_info().rss)
                if answer.done():
                    break
            times.append(sum(process.cpu_times()[:2]))
            if finished:
                return (
                    refusal.result()[0],
                    times[-1] - times[0],
                    (max(sizes) - sizes[0]) / _MEGABYTE,
                    max(np.diff(times)),
                )


def judge(verdicts):
    verdicts.heading("Refusals: the status, CPU, added memory, and CPU between two answers to another client")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as served:
        process = psutil.Process(served.process.pid)
        while process.cpu_percent(1) > 1:  # it is loading its libraries
            pass
        for name, body, headers in requests():
            status, *costs = cost_of(served, body, headers)
            limits = MOST_CPU_SECONDS, MOST_MEGABYTES, MOST_CPU_BETWEEN_ANSWERS
            found, target = ("{:.2f} s, {:.0f} MB, {:.2f} s".format(*each) for each in (costs, limits))
            met = status in (400, 411, 413) and np.less_equal(costs, limits).all()
            verdicts.line(name, f"{status}: {found}", f"{target} ", met)


def main():
    verdicts = Verdicts(explain=True)
    judge(verdicts)
    sys.exit(not verdicts.all_met)


if __name__ == "__main__":
    main()
