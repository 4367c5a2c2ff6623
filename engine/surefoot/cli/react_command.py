"""`surefoot react`: pushes a clip or plays a scene file, and writes the response."""

from pathlib import Path

import numpy as np

from ..batch.inputs import CaptureReader
from ..batch.outputs import ProtectedFiles, plan_output
from ..core.errors import SurefootError
from ..core.files import write_atomically
from ..core.formats import save
from ..core.formats.containers.archive import arrays_to_npz
from ..core.scene.description import Character, Push, Scene
from ..core.scene.scene_file import SceneFile, read_scene
from ..reacting import react
from .console import print_note, show_progress, stdout


def parse_push(text: str) -> Push:
    try:
        frame, joint, x, y, z, seconds = text.split(",")
        return Push(int(frame), joint.strip(), (float(x), float(y), float(z)), float(seconds))
    except ValueError as error:
        raise SurefootError(
            f"{text!r} is not FRAME,JOINT,FX,FY,FZ,SECONDS with a whole frame. Write it like 30,spine3,300,0,0,0.2."
        ) from error


def react_file(
    path: Path,
    out: str,
    reader: CaptureReader,
    pushes: list[Push],
    scene_path: Path | None,
    free: bool,
    seed: int | None,
    extend: bool,
) -> None:
    first = plan_output(path, out)
    clip = reader.read_one(path, print_note)
    scene, files, notes = read_scene(scene_path, clip) if scene_path else SceneFile(Scene([Character(clip)]), [], [])
    for note in notes:
        print_note(note)
    outputs = [first, *(first.with_suffix(f".character{index}.npz") for index in range(1, len(scene.characters)))]
    projectiles = first.with_suffix(".projectiles.npz")
    ProtectedFiles([path, *files]).check(*outputs, *([projectiles] if scene.projectiles else []))

    with show_progress(path.name, "Loading the models") as progress:
        reaction = react(scene, pushes, free=free, seed=seed, extend=extend, progress=progress)

    for note in reaction.notes:
        print_note(note)
    for motion, touch, output in zip(reaction.motions, reaction.first_touches, outputs, strict=True):
        save(motion, output)
        response = "nothing touches it" if touch is None else f"it responds after frame {touch}"
        stdout.print(f"{output}: {len(motion)} frames, {response}")
    if scene.projectiles:
        arrays = {
            "positions": np.array(reaction.projectile_paths),
            "radii": np.array([projectile.radius for projectile in scene.projectiles]),
            "mocap_framerate": np.array(scene.fps, float),
        }
        write_atomically(projectiles, arrays_to_npz(arrays))
        stdout.print(f"{projectiles}: the projectiles' paths")
