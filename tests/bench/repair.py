"""What repair adds to a restore."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from surefoot.core.options import Options
from surefoot.core.progress import no_progress
from surefoot.restore.repair.stage import repair_motion
from surefoot.restore.repair.video import cache
from surefoot.restore.repair.video.masks import segment_frames
from tests.flaws import lost, seen
from tests.videos import figure, with_camera, write_video
from tools.sample_clip import add_capture_faults, make_sample_clip

SPANS, SEGMENTED, PICTURE = 10, 8, (720, 1280)


def _seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def _repair_seconds(motion):
    return _seconds(repair_motion, motion, Options(), no_progress)


def run_repair(verdicts, short):
    verdicts.heading("Repair, warm")
    truth = make_sample_clip(30)
    sound = broken = add_capture_faults(truth)
    for start in range(40, 40 + 80 * SPANS, 80):
        broken = lost(broken, slice(start, start + 10), seed=start)
    spans = len(repair_motion(broken, Options(), no_progress)[1].flaws)
    clips = {"3 s": sound[60:150], "30 s": sound, "30 s with keypoints and masks": seen(sound, truth)}
    for name, clip in (clips if short else clips | {"300 s": add_capture_faults(make_sample_clip(300))}).items():
        share = _repair_seconds(clip) / clip.seconds
        verdicts.line(f"a sound clip of {name}", f"{share:.3f} of its length", "0.1", share <= 0.1)
    each = (_repair_seconds(broken) - _repair_seconds(sound)) / spans
    verdicts.line(f"each of {spans} lost spans", f"{each:.3f} s", "0.5", each <= 0.5)

    with tempfile.TemporaryDirectory() as scratch, patch.object(cache, "user_cache_path", return_value=Path(scratch)):
        filmed = with_camera(truth[30:60], size=PICTURE)
        video = write_video(Path(scratch, "clip.mp4"), figure(filmed, PICTURE)[0])
        filmed = replace(filmed, footage=replace(filmed.footage, video=video))
        segment_frames(filmed, np.array([0]), Options(), lambda done: None)
        each = _seconds(segment_frames, filmed, np.arange(SEGMENTED) + 1, Options(), lambda done: None) / SEGMENTED
    verdicts.line("each frame segmented, loading SAM included", f"{each:.2f} s", "1.5", each <= 1.5)
