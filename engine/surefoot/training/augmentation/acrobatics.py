"""Somersaults, twists, rolls and long drops made from plain jumps, because the corpus has hardly any."""

from dataclasses import replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT
from ...core.scene.body import GRAVITY, Body

# Radians about the rest pose's X axis in a full tuck.
_TUCK = {
    "left_hip": -1.9, "right_hip": -1.9, "left_knee": 1.9, "right_knee": 1.9,
    "spine1": 0.5, "spine2": 0.4, "spine3": 0.2, "neck": 0.5, "head": 0.4,
}  # fmt: skip


def add_flip_or_roll(motion: Motion, take_off: int, landing: int, random: np.random.Generator) -> Motion:
    add_move = add_flip if random.random() < 0.6 else add_roll
    return add_move(motion, take_off, landing, random)


def add_flip(motion: Motion, take_off: int, landing: int, random: np.random.Generator) -> Motion:
    """Lengthen the flight between two grounded frames, and rotate the body once during it."""
    frames = round(random.uniform(0.45, 0.85) * motion.fps)
    axis = motion.rotations[take_off, 0, :, random.choice(3, p=[0.6, 0.2, 0.2])] * random.choice([-1, 1])
    turned = _rotate_once(motion, take_off, landing, frames, axis + random.normal(0, 0.2, 3), random)
    return _make_ballistic(turned, take_off, take_off + frames)


def add_roll(motion: Motion, take_off: int, landing: int, random: np.random.Generator) -> Motion:
    """Replace the flight between two grounded frames with a dive into a roll along the floor."""
    frames = round(random.uniform(0.7, 1.3) * motion.fps)
    axis = motion.rotations[take_off, 0, :, 0] * random.choice([-1, 1], p=[0.25, 0.75]) + random.normal(0, 0.2, 3)
    turned = _rotate_once(motion, take_off, landing, frames, axis, random)
    body = Body(motion.skeleton)
    phase = _compute_phase(len(turned), take_off, frames)
    shift = np.outer(phase, np.cross(axis, [0, 0, random.uniform(0.8, 2.0)]))
    shift[:, 2] = -body.heights(body.points(turned)).min(1) * ((phase > 0) & (phase < 1))
    return _make_ballistic(turned.shifted(shift), take_off, take_off + round(frames * random.uniform(0.2, 0.45)))


def add_ledge(motion: Motion, take_off: int, landing: int, random: np.random.Generator) -> tuple[Motion, np.ndarray]:
    """Make the jump land on another level, or just go higher. Also gives the source of each new frame."""
    rise = random.choice([0, -2.5, 1.0], p=[0.2, 0.5, 0.3]) * random.random() ** 1.5
    top = max(rise, 0) + (random.uniform(0.3, 1.5) if rise == 0 else random.uniform(0.02, 0.4))
    frames = round((np.sqrt(2 * top / GRAVITY) + np.sqrt(2 * (top - rise) / GRAVITY)) * motion.fps)
    source = _stretch_frames(len(motion), take_off, landing, frames)
    travel = (motion.root[landing] - motion.root[take_off]) * (frames / (landing - take_off) - 1)
    shift = np.outer(_compute_phase(len(source), take_off, frames), [*travel[:2], rise])
    stretched = sample_motion(motion, source, motion.fps)
    return _make_ballistic(stretched.shifted(shift), take_off, take_off + frames), source


def _stretch_frames(count: int, start: int, end: int, frames: int) -> np.ndarray:
    """The fractional frames of a clip in which `start` to `end` takes so many `frames`."""
    return np.concatenate([np.arange(start), np.linspace(start, end, frames + 1), np.arange(end + 1, count)])


def _compute_phase(count: int, start: int, frames: int) -> np.ndarray:
    """(count,) 0 until `start`, then rising to 1 over so many `frames`."""
    return np.clip((np.arange(count) - start) / frames, 0, 1)


def _rotate_once(
    motion: Motion, start: int, end: int, frames: int, axis: np.ndarray, random: np.random.Generator
) -> Motion:
    """Stretch `start` to `end` over `frames`, and tuck and turn the body about its centre of mass meanwhile."""
    source = _stretch_frames(len(motion), start, end, frames)
    stretched = sample_motion(motion, source, motion.fps)
    phase = _compute_phase(len(source), start, frames)
    rotations = stretched.rotations.copy()
    tuck = np.tanh(random.uniform(1, 5) * np.sin(np.pi * phase) ** 2) * random.uniform(0.3, 1.0)
    for joint, angle in _TUCK.items():
        bend = np.outer(tuck * angle * random.uniform(0.6, 1.1), [1, 0, 0])
        rotations[:, JOINT[joint]] = rotvec_to_matrix(bend) @ rotations[:, JOINT[joint]]
    turn = 2 * np.pi * phase - random.uniform(0, 0.7) * np.sin(2 * np.pi * phase)
    rotations[:, 0] = rotvec_to_matrix(np.outer(turn, axis / np.linalg.norm(axis))) @ rotations[:, 0]
    turned = replace(stretched, rotations=rotations)
    return turned.shifted(locate_centre_of_mass(stretched) - locate_centre_of_mass(turned))


def _make_ballistic(motion: Motion, start: int, end: int) -> Motion:
    """Put the centre of mass on a ballistic arc between two frames."""
    centre = locate_centre_of_mass(motion)
    arc = centre.copy()
    arc[start : end + 1] = np.linspace(centre[start], centre[end], end - start + 1)
    phase = _compute_phase(len(motion), start, end - start)
    arc[:, 2] += GRAVITY / 2 * ((end - start) / motion.fps) ** 2 * phase * (1 - phase)
    return motion.shifted(arc - centre)


def locate_centre_of_mass(motion: Motion) -> np.ndarray:
    body = Body(motion.skeleton)
    return body.centre_of_mass(body.points(motion))
