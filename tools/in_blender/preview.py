"""Renders the demo's frames with Cycles, the one renderer that needs neither a GPU nor a screen."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import Scene

_PREVIEW_FPS = 15
_MOST_FRAMES = 90
"""A longer clip is previewed from its start; the .blend has all of it."""


def render_preview(
    scene: Scene, folder: Path, samples: int = 4, most_fps: int = _PREVIEW_FPS, most_frames: int = _MOST_FRAMES
) -> None:
    """Writes the frames as PNG files, and their rate as fps.txt."""
    fps = scene.render.fps / scene.render.fps_base
    scene.frame_step = math.ceil(round(fps) / most_fps)
    scene.frame_end = min(scene.frame_end, scene.frame_start + (most_frames - 1) * scene.frame_step)
    _trade_realism_for_speed(scene, samples)

    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("[0-9]*.png"):
        stale.unlink()
    scene.render.filepath = str(folder / "######")
    scene.render.image_settings.file_format = "PNG"
    with _silence_stdout():
        bpy.ops.render.render(animation=True)
    scene.render.use_persistent_data = False
    (folder / "fps.txt").write_text(f"{fps / scene.frame_step:g}\n")


def _trade_realism_for_speed(scene: Scene, samples: int) -> None:
    """One sun and an even ambient light give no noise, so a few samples make a clean picture."""
    scene.render.engine = "CYCLES"
    scene.render.resolution_percentage = 50
    scene.render.use_persistent_data = True
    scene.render.dither_intensity = 0
    cycles = scene.cycles
    cycles.samples, cycles.use_adaptive_sampling, cycles.use_denoising, cycles.max_bounces = samples, False, False, 0
    cycles.use_fast_gi, cycles.fast_gi_method = True, "ADD"
    scene.world.light_settings.ao_factor, scene.world.light_settings.distance = 0.55, 0.001
    scene.world.cycles.sampling_method = "NONE"
    scene.world.cycles_visibility.diffuse = scene.world.cycles_visibility.glossy = False


@contextmanager
def _silence_stdout() -> Iterator[None]:
    """Cycles prints dozens of lines a frame, from C, where `redirect_stdout` does not reach."""
    sys.stdout.flush()
    console = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(console, 1)
        os.close(console)
