"""The mannequin's parts: hard shells over dark ball joints, so that no pose pinches it.

Everything is in SMPL's rest space. Lengths are an average adult's, in metres, and follow the capsule body's closely,
so that the skin touches the floor where the physics does.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...core.motion.skeleton import JOINT, Skeleton
from ...core.scene.body import SIDES, SOLE_DEPTH
from .loft import LoftedMesh, loft, loft_ball

LEFT, UP, AHEAD = np.eye(3)

Finish = Literal["shell", "joint"]
Joints = dict[str, np.ndarray]


class MannequinPart(NamedTuple):
    """`weights` has, for each joint that moves the part, the skin weights (V,) of its vertices."""

    shape: LoftedMesh
    finish: Finish
    weights: dict[str, np.ndarray]


def build_mannequin_parts(skeleton: Skeleton) -> list[MannequinPart]:
    size = skeleton.size
    at = {name: skeleton.joints[index] / size for name, index in JOINT.items()}
    parts = [*_build_trunk(at), *_build_head(at)]
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        parts += [*_build_leg(at, side), _build_foot(at, side), *_build_arm(at, side), *_build_hand(at, side, outward)]
    return [part._replace(shape=part.shape._replace(vertices=part.shape.vertices * size)) for part in parts]


def _bind_rigid(shape: LoftedMesh, finish: Finish, joint: str) -> MannequinPart:
    return MannequinPart(shape, finish, {joint: np.ones(len(shape.vertices))})


def _bind_blended(shape: LoftedMesh, finish: Finish, axis: np.ndarray, stations: dict[str, float]) -> MannequinPart:
    """Each joint has full weight at its station along `axis`, and the weights blend linearly in between."""
    shares = (np.interp(shape.vertices @ axis, list(stations.values()), own) for own in np.eye(len(stations)))
    return MannequinPart(shape, finish, dict(zip(stations, shares, strict=True)))


def _loft_limb(start: np.ndarray, end: np.ndarray, profile: Sequence[tuple[float, float, float, float]]) -> LoftedMesh:
    """Each row of `profile` is the fraction of the way to `end`, half-width, half-depth and shift forward."""
    across = np.cross(end - start, AHEAD)
    across /= np.linalg.norm(across)
    through = np.cross(across, end - start) / np.linalg.norm(end - start)
    sections = [(start + way * (end - start) + shift * AHEAD, width, depth) for way, width, depth, shift in profile]
    return loft(sections, across, through)


def _build_trunk(at: Joints) -> Iterator[MannequinPart]:
    hips, shoulders = ((at[f"left_{name}"] + at[f"right_{name}"]) / 2 for name in ("hip", "shoulder"))
    broad = np.linalg.norm(at["left_shoulder"] - at["right_shoulder"]) / 2

    def body(*profile: tuple[float, float, float, float]) -> LoftedMesh:
        """The rows are those of `_loft_limb`, from the hips to the shoulders."""
        rows = [(hips + way * (shoulders - hips) + shift * AHEAD, width, depth) for way, width, depth, shift in profile]
        return loft(rows, LEFT, AHEAD, boxiness=2.5)

    def height(way: float) -> float:
        return float(hips[1] + way * (shoulders - hips)[1])

    pelvis = body((-0.13, 0.035, 0.05, 0), (-0.02, 0.125, 0.1, -0.004), (0.14, 0.155, 0.104, 0),
                  (0.3, 0.132, 0.09, 0.008), (0.33, 0.126, 0.086, 0.008))  # fmt: skip
    waist = body((0.2, 0.12, 0.08, 0.008), (0.32, 0.116, 0.08, 0.01), (0.42, 0.108, 0.078, 0.012),
                 (0.52, 0.114, 0.08, 0.01), (0.68, 0.12, 0.08, 0.006))  # fmt: skip
    chest = body((0.5, 0.12, 0.086, 0.01), (0.54, 0.128, 0.092, 0.01), (0.7, 0.142, 0.104, 0.012),
                 (0.86, broad, 0.112, 0.018), (1.0, broad, 0.082, 0.002), (1.08, 0.11, 0.062, -0.006),
                 (1.16, 0.052, 0.048, -0.006))  # fmt: skip
    spine = {"pelvis": height(0.27), "spine1": height(0.45), "spine2": height(0.66), "spine3": height(0.82)}
    yield _bind_blended(pelvis, "shell", UP, spine)
    yield _bind_blended(waist, "joint", UP, spine)
    yield _bind_blended(chest, "shell", UP, spine)


def _build_head(at: Joints) -> Iterator[MannequinPart]:
    head, base = at["head"], (at["left_shoulder"] + at["right_shoulder"]) / 2 - 0.008 * AHEAD
    neck = _loft_limb(
        base, head, [(0, 0.05, 0.05, 0), (0.35, 0.042, 0.044, 0), (0.7, 0.038, 0.04, 0), (1, 0.04, 0.04, 0)]
    )
    yield _bind_blended(neck, "joint", UP, {"spine3": base[1] + 0.03, "neck": base[1] + 0.09, "head": head[1]})

    skull = [(-0.075, 0.03, 0.028, 0.055), (-0.045, 0.06, 0.068, 0.03), (0.01, 0.075, 0.092, 0.014),
             (0.075, 0.082, 0.102, 0.008), (0.125, 0.066, 0.082, 0.004), (0.153, 0.026, 0.034, 0.002)]  # fmt: skip
    sections = [(head + rise * UP + shift * AHEAD, width, depth) for rise, width, depth, shift in skull]
    yield _bind_rigid(loft(sections, LEFT, AHEAD), "shell", "head")
    # A visor, which shows at a glance where the head faces.
    visor = [(head + rise * UP + 0.04 * AHEAD, 0.073, 0.071) for rise in (0.024, 0.032, 0.054, 0.062)]
    yield _bind_rigid(loft(visor, LEFT, AHEAD), "joint", "head")


def _build_leg(at: Joints, side: str) -> Iterator[MannequinPart]:
    hip, knee, ankle = (at[f"{side}_{name}"] for name in ("hip", "knee", "ankle"))
    thigh = [(0.06, 0.06, 0.066, 0), (0.16, 0.076, 0.084, 0.002), (0.42, 0.073, 0.08, 0.006),
             (0.8, 0.053, 0.057, 0.002), (0.95, 0.048, 0.05, 0)]  # fmt: skip
    shin = [(0.05, 0.044, 0.046, 0), (0.14, 0.048, 0.052, -0.003), (0.32, 0.054, 0.06, -0.01),
            (0.7, 0.034, 0.036, -0.002), (0.95, 0.029, 0.031, 0)]  # fmt: skip
    yield _bind_rigid(
        loft_ball(hip + 0.012 * np.sign((hip - at["pelvis"]) @ LEFT) * LEFT, 0.07), "joint", f"{side}_hip"
    )
    yield _bind_rigid(_loft_limb(hip, knee, thigh), "shell", f"{side}_hip")
    yield _bind_rigid(loft_ball(knee, 0.048), "joint", f"{side}_knee")
    yield _bind_rigid(_loft_limb(knee, ankle, shin), "shell", f"{side}_knee")
    yield _bind_rigid(loft_ball(ankle, 0.032), "joint", f"{side}_ankle")


def _build_foot(at: Joints, side: str) -> MannequinPart:
    sole = (at["left_foot"][1] + at["right_foot"][1]) / 2 - SOLE_DEPTH
    ankle, toe = (at[f"{side}_{name}"] * (1 - UP) + sole * UP for name in ("ankle", "foot"))
    # Where on the sole, its half-width, and the heights of the shoe's underside and top.
    profile = [
        (ankle - 0.06 * AHEAD, 0.022, 0.016, 0.05),
        (ankle - 0.048 * AHEAD, 0.035, 0.0, 0.066),
        (ankle - 0.012 * AHEAD, 0.037, 0.0, 0.068),
        (0.7 * ankle + 0.3 * toe, 0.04, 0.0, 0.078),
        (toe - 0.02 * AHEAD, 0.046, 0.0, 0.046),
        (toe + 0.015 * AHEAD, 0.047, 0.0, 0.04),
        (toe + 0.055 * AHEAD, 0.038, 0.0, 0.034),
        (toe + 0.066 * AHEAD, 0.022, 0.01, 0.028),
    ]
    sections = [(place + (low + top) / 2 * UP, width, (top - low) / 2) for place, width, low, top in profile]
    stations = {f"{side}_ankle": toe[2] - 0.012, f"{side}_foot": toe[2] + 0.012}
    return _bind_blended(loft(sections, LEFT, UP, boxiness=2.8), "shell", AHEAD, stations)


def _build_arm(at: Joints, side: str) -> Iterator[MannequinPart]:
    collar, shoulder, elbow, wrist = (at[f"{side}_{name}"] for name in ("collar", "shoulder", "elbow", "wrist"))
    socket = [(0.2, 0.04, 0.04, 0), (0.6, 0.046, 0.048, 0), (1, 0.04, 0.04, 0)]
    upper = [(0.04, 0.046, 0.046, 0), (0.16, 0.055, 0.052, 0), (0.5, 0.045, 0.045, 0), (0.8, 0.038, 0.039, 0),
             (0.94, 0.035, 0.035, 0)]  # fmt: skip
    fore = [(0.06, 0.032, 0.033, 0), (0.26, 0.04, 0.042, 0), (0.7, 0.026, 0.03, 0), (0.95, 0.021, 0.025, 0)]
    yield _bind_rigid(_loft_limb(collar, shoulder, socket), "joint", f"{side}_collar")
    yield _bind_rigid(loft_ball(shoulder, 0.051), "joint", f"{side}_shoulder")
    yield _bind_rigid(_loft_limb(shoulder, elbow, upper), "shell", f"{side}_shoulder")
    yield _bind_rigid(loft_ball(elbow, 0.035), "joint", f"{side}_elbow")
    yield _bind_rigid(_loft_limb(elbow, wrist, fore), "shell", f"{side}_elbow")
    yield _bind_rigid(loft_ball(wrist, 0.023), "joint", f"{side}_wrist")


def _build_hand(at: Joints, side: str, outward: np.ndarray) -> Iterator[MannequinPart]:
    def place(out: float, ahead: float, drop: float) -> np.ndarray:
        return at[f"{side}_wrist"] + out * outward + ahead * AHEAD - drop * UP

    palm = [(place(0.012, 0, 0.002), 0.026, 0.018), (place(0.04, 0.002, 0.003), 0.042, 0.02),
            (place(0.072, 0, 0.003), 0.04, 0.016), (place(0.087, 0, 0.003), 0.037, 0.012)]  # fmt: skip
    shapes = [loft(palm, AHEAD, UP, boxiness=2.8)]
    for ahead, length in ((0.027, 0.063), (0.009, 0.071), (-0.009, 0.066), (-0.027, 0.052)):
        knuckles = ((0, 0.002, 0.0105), (0.5, 0.004, 0.01), (0.88, 0.008, 0.009), (1, 0.009, 0.007))
        finger = [(place(0.072 + way * length, ahead, drop), r, r) for way, drop, r in knuckles]
        shapes.append(loft(finger, AHEAD, UP))
    thumb = [(0, 0.016, 0.015, 0), (0.5, 0.012, 0.012, 0), (0.9, 0.01, 0.01, 0), (1, 0.007, 0.007, 0)]
    shapes.append(_loft_limb(place(0.026, 0.018, 0.006), place(0.08, 0.06, 0.008), thumb))
    return (_bind_rigid(shape, "shell", f"{side}_wrist") for shape in shapes)
