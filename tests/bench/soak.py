"""Hundreds of jobs against one engine, from clients that finish, cancel, send rubbish or are killed.

python -m tests.bench.soak [JOBS]
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from surefoot.server.store import StoreLimits
from tests.bench.verdicts import Verdicts
from tests.engines import serving, wait_for
from tests.videos import with_camera
from tools.addon_modules import expose_addon_modules
from tools.sample_clip import add_capture_faults, make_sample_clip

expose_addon_modules()

from blender_addon.core.errors import SurefootError  # noqa: E402
from blender_addon.core.flaws import Flaw  # noqa: E402
from blender_addon.core.options import Options  # noqa: E402
from blender_addon.core.protocol import Order, Person, unpack_restorations  # noqa: E402
from blender_addon.engine.client import EngineJob  # noqa: E402
from blender_addon.engine.remote import RemoteEngine  # noqa: E402

FATES = {"finishes": 55, "cancels": 25, "is killed": 15, "sends rubbish": 5}
CLIENTS_AT_ONCE, PATIENCE_SECONDS, ROUNDS = 4, 3, 5
MOST_GROWTH_MB = 15
"""From the end of the second round to the end of the last. What the allocator holds back wanders by about this."""
_POLL_SECONDS = 0.02


class Soak:
    def __init__(self, served, video):
        self.engine, self.chance, self.video = RemoteEngine(str(served.port), served.token), random.Random(0), video
        whole = add_capture_faults(make_sample_clip(5))
        self.clips = [whole[20 * number :][: 14 + number] for number in range(6)]
        self.options = [Options(flaws=(Flaw(5, 8),)), Options(quality="best", budget_seconds=600), *[Options()] * 4]
        self.first_results, self.fates, self.lost = {}, Counter(), []

    def run(self, count):
        clients = []
        while count or clients:
            if count and len(clients) < CLIENTS_AT_ONCE:
                clients.append(self.client(*self.chance.choices(list(FATES), list(FATES.values()))))
                count -= 1
            clients = [client for client in clients if next(client, "ended") is None]
            time.sleep(_POLL_SECONDS)

    def client(self, fate):
        self.fates[fate] += 1
        number, ends_at = self.chance.randrange(len(self.clips)), time.monotonic() + self.chance.uniform(0, 1.5) ** 2
        clip, options = self.clips[number], self.options[number]
        if fate != "finishes" and self.chance.random() < 0.3:
            clip = with_camera(clip, self.video)
        order = Order([Person(clip[:3] if fate == "sends rubbish" else clip, options)])
        if fate == "is killed":
            process = multiprocessing.Process(target=poll_forever, args=(self.engine, order))
            process.start()
            while time.monotonic() < ends_at:
                yield
            process.kill()
            process.join()
            return
        job = EngineJob(self.engine, order)
        job.has_enough = fate == "finishes" and options.quality == "best"
        try:
            while not (packed := job.poll()):
                if fate == "cancels" and time.monotonic() > ends_at:
                    return job.cancel()
                yield
        except SurefootError as error:
            if fate != "sends rubbish" or "3 frames" not in str(error):
                self.lost.append(f"A client that {fate}: {error}")
            return
        root = unpack_restorations(packed)[0].motion.root
        if fate == "sends rubbish" or len(root) != len(clip):
            self.lost.append(f"A client that {fate} got another's result")
        elif fate == "finishes" and not np.allclose(root, self.first_results.setdefault(number, root), atol=1e-6):
            self.lost.append(f"Clip {number} came back unlike the first time")


def poll_forever(engine, order):
    job = EngineJob(engine, order)
    while not job.poll():
        time.sleep(_POLL_SECONDS)


def at_rest(served):
    """Megabytes, threads and open files, once newcomers have pushed out what the killed clients left."""
    time.sleep(PATIENCE_SECONDS + 0.5)
    names = [f"/jobs/newcomer{number}" for number in range(StoreLimits.jobs)]
    for name in names:
        wait_for(lambda name=name: served.ask("PUT", f"{name}/video", b"video")[0] == 204)
    for name in names:
        served.ask("DELETE", name)
    time.sleep(0.5)
    process = psutil.Process(served.process.pid)
    return (
        process.memory_info().rss / 2**20,
        process.num_threads(),
        len(process.open_files() + process.net_connections()),
    )


def judge(verdicts, count=500):
    verdicts.heading(f"{count} jobs against one engine, {CLIENTS_AT_ONCE} clients at once")
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w") as log,
        serving(Path(folder), f"--patience={PATIENCE_SECONDS}", stderr=log) as served,
    ):
        (video := Path(folder, "video.mp4")).write_bytes(bytes(2**23))
        soak, rests = Soak(served, video), []
        for _ in range(ROUNDS):
            soak.run(count // ROUNDS)
            rests.append(at_rest(served))
            verdicts.line(f"after {soak.fates.total()} jobs", "{:.1f} MB, {} threads, {} open".format(*rests[-1]))
        health, files, logged = served.json("/health"), served.files(), Path(log.name).read_text().splitlines()
    for fate, clients in soak.fates.items():
        verdicts.line(f"a client {fate}", f"{clients} times")
    verdicts.line("results lost or wrong", str(len(soak.lost)), "0", not soak.lost, soak.lost)
    verdicts.line("lines in the engine's error log", str(len(logged)), "0", not logged, logged)
    left = health["jobs"], health["stored_bytes"], len(files)
    verdicts.line("jobs, bytes and files left", "{}, {}, {}".format(*left), "0", not any(left))
    megabytes, threads, handles = np.subtract(rests[-1], rests[1])
    verdicts.line("growth in memory", f"{megabytes:.1f} MB", f"{MOST_GROWTH_MB} MB", megabytes <= MOST_GROWTH_MB)
    verdicts.line("growth in threads and open files", f"{threads:.0f}, {handles:.0f}", "0", max(threads, handles) <= 0)


def main():
    verdicts = Verdicts(explain=True)
    judge(verdicts, *map(int, sys.argv[1:]))
    sys.exit(not verdicts.all_met)


if __name__ == "__main__":
    main()
