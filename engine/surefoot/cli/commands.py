"""`surefoot check` and `surefoot convert`."""

import json
from dataclasses import asdict
from pathlib import Path

from ..batch.inputs import CaptureReader, attach_video, prefix_errors
from ..batch.outputs import plan_output, plan_person_outputs, retire_other_people
from ..core.flaws import list_flawed_frames
from ..core.formats import save
from ..core.motion.metrics import measure
from ..core.options import Options
from .console import print_flaws, print_metrics, print_note, show_progress, stdout


def check_file(path: Path, reader: CaptureReader, options: Options, video: Path | None, as_json: bool) -> None:
    motion = reader.read_one(path, print_note)
    with show_progress(path.name, "Loading") as progress, prefix_errors(path):
        from ..restore.repair.detection import find_flaws

        motion = attach_video(motion, video, options, progress)
        findings = find_flaws(motion, options, progress)
    metrics = measure(motion, options.floor_height)
    if as_json:
        flaws = {
            "flaws": [asdict(flaw) for flaw in findings.flaws],
            "flawed_frames": list_flawed_frames(findings.flaws),
        }
        clip = {"frames": len(motion), "fps": motion.fps}
        print(json.dumps({**clip, **asdict(metrics), **flaws, "notes": findings.notes}, indent=2))
        return
    stdout.print(f"{path}: {len(motion)} frames at {motion.fps:g} fps")
    print_metrics({"": metrics})
    print_flaws(findings.flaws, "flawed", findings.notes, path)
    if not findings.flaws:
        stdout.print("  No flawed frames.")


def convert_file(path: Path, out: str, reader: CaptureReader) -> None:
    output = plan_output(path, out)
    people = reader.read_people(path, print_note, within_limits=False)
    outputs = plan_person_outputs(output, len(people), [path])
    for person, person_output in zip(people, outputs, strict=True):
        save(person.motion, person_output)
        stdout.print(f"{person.name} -> {person_output}")
    retire_other_people(outputs, [path], print_note)
