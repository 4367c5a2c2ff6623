"""How soon a real engine stops when a job is cancelled, in seconds of its CPU, which a busy machine does not stretch.

python -m tests.bench.cancelling [--short]
"""

import json
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil

from surefoot.core.options import Options
from surefoot.core.protocol import Order, Person, unpack_restorations
from tests.bench.verdicts import Verdicts
from tests.engines import serving, wait_for
from tests.flaws import lost
from tests.videos import figure, with_camera, write_video
from tools.sample_clip import add_capture_faults, make_sample_clip

MOST_SECONDS, PICTURE = 1.0, (360, 640)
BEST = Options(quality="best", budget_seconds=3600, closeness=1.0)


def serve_and_time(record):
    """The engine, noting by stage the most CPU that passes between two chances to stop."""
    from surefoot.cli.app import main
    from surefoot.restore.repair.video import cache
    from surefoot.server.job import ServerJob

    cache.user_cache_path = lambda *_, **__: Path(record).parent
    run, progress, gaps, last = ServerJob.run, ServerJob._progress, defaultdict(float), [0.0]

    def note(job):
        gaps[job.status.stage] = max(gaps[job.status.stage], time.process_time() - last[0])
        last[0] = time.process_time()

    def timed_run(job):
        gaps.clear()
        last[0] = time.process_time()
        run(job)
        note(job)
        Path(record).write_text(json.dumps(gaps))

    ServerJob.run, ServerJob._progress = timed_run, lambda job, *told: note(job) or progress(job, *told)
    main()


class Watched:
    def __init__(self, served, record):
        self.served, self.record, self._process = served, record, psutil.Process(served.process.pid)

    def cpu(self):
        return sum(self._process.cpu_times()[:2])

    def statuses(self, motion, options, every):
        order = Order([Person(motion, options)])
        query = "&".join(f"{name}={value}" for name, value in order.query().items())
        self.record.unlink(missing_ok=True)
        assert self.served.ask("PUT", f"/jobs/a?{query}", order.body())[0] == 201
        while (status := self.served.json(f"/jobs/a?wait={every}"))["state"] == "working":
            yield status["stage"]

    def finished(self, motion, options, adapting_seconds=0):
        """The gaps by stage, the result, and the CPU that adaptation went on for after `enough`."""
        began = asked = ended = None
        for stage in self.statuses(motion, options, 0.1):
            if stage == "Adapting":
                began, ended = began or self.cpu(), self.cpu()
                if asked is None and ended - began >= adapting_seconds:
                    asked = ended
                    self.served.ask("POST", "/jobs/a/enough")
        (result,) = unpack_restorations(self.served.ask("GET", "/jobs/a/result")[1])
        gaps = json.loads(wait_for(lambda: self.record.exists() and self.record.read_text()))
        return gaps, result, asked and ended - asked

    def cancelled(self, motion, options, at):
        """CPU from the request until the work has stopped, or None if the stage was too brief to be seen."""
        if at not in self.statuses(motion, options, 0.01):
            return None
        before = self.cpu()
        self.served.ask("DELETE", "/jobs/a")
        wait_for(self.record.exists)
        return self.cpu() - before


def hard_clip(seconds):
    """With a span to regenerate, and three seconds at four times the speed, so that every stage has work."""
    clip = add_capture_faults(make_sample_clip(seconds + 9))
    return lost(clip[np.r_[0:360:4, 360 : len(clip)]], slice(30, 40))


def judge_seconds(verdicts, by_stage):
    for stage, seconds in by_stage.items():
        if seconds is not None:
            verdicts.line(stage, f"{seconds:.2f} s", f"{MOST_SECONDS} s", seconds <= MOST_SECONDS)


def gaps_with_video(engine, folder):
    """Of a second job, on other frames. The first loads libraries, which nothing can interrupt."""
    truth = with_camera(make_sample_clip(3), size=PICTURE)
    video = write_video(Path(folder, "clip.mp4"), figure(truth, PICTURE)[0])
    for span in (slice(30, 40), slice(55, 65)):
        engine.served.ask("PUT", "/jobs/a/video", video.read_bytes())
        gaps = engine.finished(lost(add_capture_faults(truth), span), Options(physics=False))[0]
    return gaps


def judge(verdicts, short):
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "gaps.json")
        command = [sys.executable, "-c", f"import {__spec__.name} as b; b.serve_and_time({str(record)!r})", "serve"]
        with serving(Path(folder), command=command) as served:
            engine = Watched(served, record)
            engine.finished(hard_clip(3), BEST, 3)  # loads the libraries, which the next job would need anyway
            for seconds, adapting_seconds in ((3, 5),) if short else ((3, 40), (300, 150)):
                clip = hard_clip(seconds)
                verdicts.heading(f"Best quality on {seconds} s: CPU between two chances to cancel, at most")
                gaps, result, late = engine.finished(clip, BEST, adapting_seconds)
                judge_seconds(verdicts, gaps)
                whole = late is not None and len(result.motion) == len(clip) and result.report.physics
                verdicts.line(
                    "'enough' gives a result",
                    "never asked" if late is None else f"adapting ended {late:.1f} s later",
                    "",
                    bool(whole),
                )
            verdicts.heading("Best quality on 3 s: CPU from a cancel until the work has stopped")
            brief = Options(quality="best", budget_seconds=3)
            judge_seconds(verdicts, {stage: engine.cancelled(hard_clip(3), brief, stage) for stage in gaps})
            verdicts.heading("Repair of 3 s with a video: CPU between two chances to cancel, at most")
            judge_seconds(verdicts, gaps_with_video(engine, folder))


def main():
    verdicts = Verdicts(explain=True)
    judge(verdicts, "--short" in sys.argv)
    sys.exit(not verdicts.all_met)


if __name__ == "__main__":
    main()
