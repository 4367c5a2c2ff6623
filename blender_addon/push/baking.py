"""Bakes the whole response into new actions, for every character and projectile in it."""

from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Scene

from ..bake.baking import bake
from ..bake.key_selection import BakeRequest
from ..bake.records import PUSHED
from ..bake.takes import BakedTake, discard_take, install_take
from ..core.motion.motion import Motion
from ..rig.reading import concatenate_motions
from ..rig.sampling import PoseSamples
from ..steps import Steps, StepStatus, map_chunks, scale_progress
from .balls import bake_ball
from .hits import find_hit
from .keyed_settings import copy_setting_curves, restore_setting_curves
from .simulation import SceneSimulation, SimulationCache
from .source_clip import SourceClip

_READ_SHARE, _KEY_SHARE = 0.1, 0.1
"""Shares of the progress bar."""
_GATHERING = StepStatus("Making keys", 1 - _KEY_SHARE)
_STILL = 1e-5
"""A pose within this many metres, or radians, of the last one counts as at rest."""


def bake_response(cache: SimulationCache, extend: bool = True, seed: int | None = None) -> Steps[int]:
    """Returns how many characters were touched. The others keep their clips, or go back to them."""
    cache.revalidate()
    yield StepStatus("Simulating", 0.0, long=True)
    scene_sim = yield from scale_progress(cache.update(seed), 0, _READ_SHARE)
    rows = yield from scale_progress(_simulate(scene_sim, extend), _READ_SHARE, 1 - _KEY_SHARE)
    touched: dict[SourceClip, BakeRequest] = {}
    for index, source in enumerate(scene_sim.sources):
        touch = scene_sim.simulation.find_first_touch(index)
        if touch is not None and touch < rows:
            gathering = _gather_motion(scene_sim, index, rows, touch)
            touched[source] = yield from scale_progress(gathering, 1 - _KEY_SHARE, 1 - _KEY_SHARE)
    paths = {}
    for hit_id in scene_sim.projectile_ids:
        pieces = yield from map_chunks(_GATHERING, rows, partial(_get_ball_path, scene_sim, hit_id))
        paths[hit_id] = np.concatenate(pieces)
    baking = bake(
        list(touched.values()), PUSHED, lambda takes: _apply_results(cache.scene, scene_sim, touched, paths, takes)
    )
    return (yield from scale_progress(baking, 1 - _KEY_SHARE, 1))


def _get_ball_path(scene_sim: SceneSimulation, hit_id: str, rows: slice) -> np.ndarray:
    return scene_sim.get_ball_path(hit_id, rows.start, rows.stop)


def _apply_results(
    scene: Scene,
    scene_sim: SceneSimulation,
    touched: dict[SourceClip, BakeRequest],
    paths: dict[str, np.ndarray],
    takes: list[BakedTake],
) -> int:
    untouched = {source.clip.address for source in scene_sim.sources if source not in touched}
    for source, take in zip(touched, takes, strict=True):
        take.result.surefoot.hits = " ".join([*source.baked_hits, *scene_sim.push_ids, *scene_sim.projectile_ids])
        settings = copy_setting_curves(source.clip.armature)
        install_take(source.clip.armature, take)
        restore_setting_curves(source.clip.armature, settings)
    for armature in (obj for obj in scene.objects if obj.as_pointer() in untouched):
        discard_take(armature, PUSHED)
    clips = scene_sim.world.frames
    for hit_id, path in paths.items():
        if hit := find_hit(scene, hit_id):
            bake_ball(hit, scene, range(clips.start, clips.start + len(path)), path)
    # A range that stops short of the clip is the animator's choice, and so is one that ends a cycle.
    if scene.frame_end >= clips[-1] and not any(source.clip.setup.cycles for source in scene_sim.sources):
        scene.frame_end = max([scene.frame_end, *(request.frames[-1] for request in touched.values())])
    scene.surefoot.seed = scene_sim.scene.seed
    return len(touched)


def _simulate(scene_sim: SceneSimulation, extend: bool) -> Steps[int]:
    """Simulates to the clips' end or, with `extend`, to the response's. Returns the number of frames to key."""
    simulation, clip_rows = scene_sim.simulation, len(scene_sim.world.frames)
    while not simulation.finished and (extend or simulation.frames_done < clip_rows):
        yield StepStatus("Simulating", min(simulation.frames_done / clip_rows, 1))
        simulation.advance(simulation.frames_done)
    return simulation.frames_done if extend else clip_rows


def _gather_motion(scene_sim: SceneSimulation, index: int, rows: int, touch: int) -> Steps[BakeRequest]:
    """The motion to key: the clip's own frames, and as many before and after as the response takes."""
    source, simulation = scene_sim.sources[index], scene_sim.simulation
    motion = concatenate_motions(
        (yield from map_chunks(_GATHERING, rows, lambda some: simulation.build_motion(index, some.start, some.stop)))
    )
    yield _GATHERING
    first = min(source.frames.index(source.clip.setup.frames.start), touch)
    stop = max(len(source.frames), _count_rows_until_still(motion))
    frames = range(source.frames.start + first, source.frames.start + stop)
    samples = source.reading.samples
    if beyond := range(source.frames.stop, frames.stop):
        samples = PoseSamples.concatenate([samples, (yield from source.clip.sample(beyond))])
    reading, moves = replace(source.reading, samples=samples[first:]), _list_delays(scene_sim, index, stop)
    return BakeRequest(source.clip, reading, frames, motion[first:stop], attached_rows=moves)


def _list_delays(scene_sim: SceneSimulation, index: int, rows: int) -> dict[int, int]:
    """For a clip that has waited, the row at which each of its own rows is now played."""
    source, simulation = scene_sim.sources[index], scene_sim.simulation
    if not scene_sim.scene.characters[index].clip_waits:
        return {}
    lead = source.clip.setup.frames.start - source.frames.start
    played = simulation.find_clip_frames(index, np.arange(min(rows, simulation.frames_done)))
    olds, news = np.unique(played, return_index=True)
    return dict(zip((olds - lead).tolist(), (news - lead).tolist(), strict=True))


def _count_rows_until_still(motion: Motion) -> int:
    moves = np.abs(motion.root - motion.root[-1]).max(1) > _STILL
    turns = np.abs(motion.rotations - motion.rotations[-1]).max((1, 2, 3)) > _STILL
    return int(np.flatnonzero(moves | turns).max(initial=-1)) + 2
