"""What `surefoot check` and `convert` do and print."""

import json
from dataclasses import asdict
from pathlib import Path

from ..core.flaws import flawed_frames
from ..core.formats import save
from ..core.motion.metrics import measure
from ..core.options import Options
from .console import blaming, print_figures, print_flaws, progress_bar, results
from .inputs import Reader, with_named_video
from .outputs import places_of_people, plan_output


def check_file(path: Path, reader: Reader, options: Options, video: Path | None, as_json: bool) -> None:
    motion = reader.one(path)
    with progress_bar(path.name, "Loading") as show, blaming(path):
        from ..mcm.detection import find_flaws

        motion = with_named_video(motion, video, options, show)
        found = find_flaws(motion, options, show)
    figures = measure(motion, options.floor_height)
    if as_json:
        flaws = {"flaws": [asdict(flaw) for flaw in found.flaws], "flawed_frames": flawed_frames(found.flaws)}
        clip = {"frames": len(motion), "fps": motion.fps}
        print(json.dumps({**clip, **asdict(figures), **flaws, "notes": found.notes}, indent=2))
        return
    results.print(f"{path}: {len(motion)} frames at {motion.fps:g} fps")
    print_figures({"": figures})
    print_flaws(found.flaws, "flawed", found.notes, path)
    if not found.flaws:
        results.print("  No flawed frames.")


def convert_file(path: Path, out: str, reader: Reader) -> None:
    output = plan_output(path, out)
    people = reader.people(path, within_limits=False)
    for person, place in zip(people, places_of_people(output, len(people), [path]), strict=True):
        save(person.motion, place)
        results.print(f"{person.name} -> {place}")
