"""`surefoot.react`: DROP for scripts and the command line."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike

from threadpoolctl import threadpool_limits

from .core.drop import simulation
from .core.errors import SurefootError
from .core.motion.motion import Motion
from .core.progress import Progress, no_progress
from .core.scene.description import Character, Push, Scene
from .core.scene.scene_file import read_scene


def react(
    subject: Motion | Scene,
    pushes: Iterable[Push] = (),
    *,
    scene_file: str | PathLike[str] | None = None,
    free: bool = False,
    seed: int | None = None,
    extend: bool = False,
    progress: Progress = no_progress,
) -> simulation.Reaction:
    """Simulates how a clip, or every character in a scene, responds to pushes, projectiles and colliders.

    `pushes` are added to the scene's, `free` frees every character from its clip, and `seed` replaces the scene's.
    Each motion keeps its clip's frame count unless `extend` lets the response finish.
    """
    if isinstance(subject, Scene):
        if scene_file is not None:
            raise SurefootError("Give a Scene, or a Motion with a scene file, but not a Scene with a scene file.")
        scene = subject
    elif scene_file is None:
        scene = Scene([Character(subject)])
    else:
        scene, _, notes = read_scene(scene_file, subject)
        for note in notes:
            warnings.warn(note, stacklevel=2)
    scene = replace(
        scene,
        characters=[replace(character, free=free or character.free) for character in scene.characters],
        pushes=(*scene.pushes, *pushes),
        seed=scene.seed if seed is None else seed,
    )
    with threadpool_limits(1, "blas"):  # the matrices are too small to share between threads
        return simulation.react(scene, progress=progress, extend=extend)
