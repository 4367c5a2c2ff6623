"""Bake: the whole response, as new actions for every character and projectile in it."""

from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Scene

from ..core.motion.motion import Motion
from ..keying.baking import bake
from ..keying.shaping import Performance
from ..rig.reading import joined
from ..rig.sampling import Samples
from ..steps import Status, Steps, in_pieces, scaled
from ..takes.records import PUSHED
from ..takes.take import Take, discard_take, keep_take
from .actor import Actor
from .balls import bake_ball
from .cast import hit_by_id
from .rehearsal import Rehearsal, Staged

_READ_SHARE, _KEY_SHARE = 0.1, 0.1
"""Of the progress bar."""
_GATHERING = Status("Making keys", 1 - _KEY_SHARE)
_STILL = 1e-5
"""Metres, or radians, within which a pose is the final one."""


def bake_steps(rehearsal: Rehearsal, extend: bool = True, seed: int | None = None) -> Steps[int]:
    """Returns how many characters were touched. The others keep their clips, or go back to them."""
    rehearsal.doubt()
    yield Status("Simulating", 0.0, long=True)
    staged = yield from scaled(rehearsal.update(seed), 0, _READ_SHARE)
    rows = yield from scaled(_simulate(staged, extend), _READ_SHARE, 1 - _KEY_SHARE)
    touched: dict[Actor, Performance] = {}
    for index, actor in enumerate(staged.actors):
        touch = staged.reactor.first_touch(index)
        if touch is not None and touch < rows:
            performing = _performance(staged, index, rows, touch)
            touched[actor] = yield from scaled(performing, 1 - _KEY_SHARE, 1 - _KEY_SHARE)
    paths = {}
    for hit_id in staged.projectile_ids:
        pieces = yield from in_pieces(_GATHERING, rows, partial(_ball_path, staged, hit_id))
        paths[hit_id] = np.concatenate(pieces)
    baking = bake(list(touched.values()), PUSHED, lambda takes: _keep(rehearsal.scene, staged, touched, paths, takes))
    return (yield from scaled(baking, 1 - _KEY_SHARE, 1))


def _ball_path(staged: Staged, hit_id: str, rows: slice) -> np.ndarray:
    return staged.ball_path(hit_id, rows.start, rows.stop)


def _keep(
    scene: Scene, staged: Staged, touched: dict[Actor, Performance], paths: dict[str, np.ndarray], takes: list[Take]
) -> int:
    untouched = {actor.clip.address for actor in staged.actors if actor not in touched}
    for actor, take in zip(touched, takes, strict=True):
        take.result.surefoot.hits = " ".join([*actor.baked_hits, *staged.push_ids, *staged.projectile_ids])
        keep_take(actor.clip.armature, take)
    for armature in (obj for obj in scene.objects if obj.as_pointer() in untouched):
        discard_take(armature, PUSHED)
    clips = staged.world.frames
    for hit_id, path in paths.items():
        if hit := hit_by_id(scene, hit_id):
            bake_ball(hit, scene, range(clips.start, clips.start + len(path)), path)
    # A range that stops short of the clip is the animator's choice, and so is one that ends a cycle.
    if scene.frame_end >= clips[-1] and not any(actor.clip.setup.cycles for actor in staged.actors):
        scene.frame_end = max([scene.frame_end, *(performance.frames[-1] for performance in touched.values())])
    scene.surefoot.seed = staged.scene.seed
    return len(touched)


def _simulate(staged: Staged, extend: bool) -> Steps[int]:
    """Returns the number of frames to key."""
    reactor, clip_rows = staged.reactor, len(staged.world.frames)
    while not reactor.finished and (extend or reactor.frames_done < clip_rows):
        yield Status("Simulating", min(reactor.frames_done / clip_rows, 1))
        reactor.advance(reactor.frames_done)
    return reactor.frames_done if extend else clip_rows


def _performance(staged: Staged, index: int, rows: int, touch: int) -> Steps[Performance]:
    """The character's own clip, and as much before and after it as the response takes."""
    actor, reactor = staged.actors[index], staged.reactor
    motion = joined((yield from in_pieces(_GATHERING, rows, lambda some: reactor.motion(index, some.start, some.stop))))
    yield _GATHERING
    first = min(actor.frames.index(actor.clip.setup.frames.start), touch)
    stop = max(len(actor.frames), _rows_until_still(motion))
    frames = range(actor.frames.start + first, actor.frames.start + stop)
    samples = actor.reading.samples
    if beyond := range(actor.frames.stop, frames.stop):
        samples = Samples.joined([samples, (yield from actor.clip.sample(beyond))])
    return Performance(actor.clip, replace(actor.reading, samples=samples[first:]), frames, motion[first:stop])


def _rows_until_still(motion: Motion) -> int:
    moves = np.abs(motion.root - motion.root[-1]).max(1) > _STILL
    turns = np.abs(motion.rotations - motion.rotations[-1]).max((1, 2, 3)) > _STILL
    return int(np.flatnonzero(moves | turns).max(initial=-1)) + 2
