"""What `surefoot check` and `convert` do and print."""

import json
from dataclasses import asdict
from pathlib import Path

from ..batch.inputs import CaptureReader, attach_video
from ..batch.messages import prefix_errors, progress_bar, stdout
from ..batch.outputs import plan_output, plan_person_outputs
from ..core.flaws import list_flawed_frames
from ..core.formats import save
from ..core.motion.metrics import measure
from ..core.options import Options
from .console import print_flaws, print_metrics


def check_file(path: Path, reader: CaptureReader, options: Options, video: Path | None, as_json: bool) -> None:
    motion = reader.one(path)
    with progress_bar(path.name, "Loading") as show, prefix_errors(path):
        from ..restore.repair.detection import find_flaws

        motion = attach_video(motion, video, options, show)
        found = find_flaws(motion, options, show)
    figures = measure(motion, options.floor_height)
    if as_json:
        flaws = {"flaws": [asdict(flaw) for flaw in found.flaws], "flawed_frames": list_flawed_frames(found.flaws)}
        clip = {"frames": len(motion), "fps": motion.fps}
        print(json.dumps({**clip, **asdict(figures), **flaws, "notes": found.notes}, indent=2))
        return
    stdout.print(f"{path}: {len(motion)} frames at {motion.fps:g} fps")
    print_metrics({"": figures})
    print_flaws(found.flaws, "flawed", found.notes, path)
    if not found.flaws:
        stdout.print("  No flawed frames.")


def convert_file(path: Path, out: str, reader: CaptureReader) -> None:
    output = plan_output(path, out)
    people = reader.people(path, within_limits=False)
    for person, place in zip(people, plan_person_outputs(output, len(people), [path]), strict=True):
        save(person.motion, place)
        stdout.print(f"{person.name} -> {place}")
