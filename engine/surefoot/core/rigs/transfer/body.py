"""Put a motion on another body: match the rest poses, scale the path with the legs, and then meet the `goals`."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...motion.kinematics import local_to_world, world_to_local
from ...motion.leg_ik import smooth_peaks
from ...motion.motion import Motion
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...motion.skeleton import JOINT, JOINT_COUNT, PARENTS, Skeleton
from ...motion.transforms import compute_swing
from ...scene.body import SIDES, Body
from ..incremental import Incremental, join_frames
from ..mesh_fit.enclosure import enclose_skin
from ..mesh_fit.settings import MESH_FIT_SETTINGS
from ..mesh_fit.surface import Surface
from ..names import LIMBS
from ..rest_pose import average_sides
from .goals import PosedBody, plan_goals
from .settings import TRANSFER_SETTINGS, TransferSettings
from .solver import smooth_frames, solve_goals


def measure_leg(skeleton: Skeleton) -> float:
    """Metres from the hips to the soles, along the bones."""
    body, ankles = Body(skeleton), average_sides(skeleton.joints, "ankle")
    heels = body.foot_points[:, :2].ravel()
    sole = (skeleton.joints[body.point_joints] + body.point_offsets)[heels, 1] - body.point_radii[heels]
    bones = [JOINT[f"{side}_{part}"] for side in SIDES for part in ("knee", "ankle")]
    return float(np.linalg.norm(skeleton.offsets[bones], axis=1).sum() / 2 + ankles[1] - sole.mean())


def transfer_motion(
    source: Motion,
    skeleton: Skeleton,
    rigid: Collection[int] = (),
    keeps_path: bool = False,
    surface: Surface | None = None,
    settings: TransferSettings = TRANSFER_SETTINGS,
) -> Incremental[Motion]:
    """`source` as `skeleton` performs it, frame for frame. The floor is z = 0, and the path scales about the origin.

    rigid: the joints that the new body cannot turn.
    keeps_path: the clip is lined up with props, so its path and the heights that it steps on stay as they are.
    surface: the new body's mesh. The result's capsules enclose it wherever this motion brings it near the floor.
    """
    # Both bodies are brought to an adult's legs, so that the source's own places are the goals.
    adult = measure_leg(Skeleton.mean())
    source_size, size = measure_leg(source.skeleton) / adult, measure_leg(skeleton) / adult
    source = Motion(source.rotations, source.root / source_size, source.fps, source.skeleton.scaled(1 / source_size))
    yield
    performer, stride = PosedBody.from_motion(source), source_size / size if keeps_path else 1.0

    rotations = yield from join_frames(
        len(source), lambda rows: _steady_head(_match_rest_poses(source[rows], skeleton, rigid), skeleton, settings)
    )
    if surface:
        posed = Motion(rotations, np.zeros_like(source.root), source.fps, skeleton)
        skeleton = yield from enclose_skin(posed, surface, MESH_FIT_SETTINGS)
    motion = Motion(rotations, np.zeros_like(source.root), source.fps, skeleton.scaled(1 / size))
    yield
    unplaced = PosedBody.from_motion(motion)
    yield

    # Gravity does not scale: a jump that lasts as long rises as high on any body.
    air = _measure_air(performer.heights.min(1), source.fps, settings)
    heights = stride * (performer.heights - air[:, None]) + air[:, None] * source_size / size
    root = stride * average_sides(performer.joints, "hip") - average_sides(unplaced.joints, "hip")
    root[:, 2] = _match_heights(performer, unplaced, heights, air, source.fps, settings)
    motion = replace(motion, root=root)
    yield

    placed = PosedBody.from_motion(motion)
    goals = yield from plan_goals(performer, placed, heights, air, stride, source.fps, settings)
    motion = yield from solve_goals(motion, goals, rigid, settings)
    return Motion(motion.rotations, motion.root * size, source.fps, skeleton)


def _match_rest_poses(source: Motion, skeleton: Skeleton, rigid: Collection[int]) -> np.ndarray:
    """(T, 22, 3, 3) local rotations with which the limbs point as the source's do.

    The trunk keeps its own posture, and soles are level in both rest poses, so those turn as the source's do.
    """
    swings = np.tile(np.eye(3), (JOINT_COUNT, 1, 1))
    for side in SIDES:
        for child in (JOINT[f"{side}_{part}"] for limb in LIMBS for part in limb[1:]):
            swings[PARENTS[child]] = compute_swing(skeleton.offsets[child], source.skeleton.offsets[child])
        swings[JOINT[f"{side}_wrist"]] = swings[JOINT[f"{side}_elbow"]]  # at rest a hand continues its forearm
    world = local_to_world(source.rotations) @ swings
    for joint in sorted(rigid):
        world[:, joint] = world[:, PARENTS[joint]]
    return world_to_local(world)


def _steady_head(rotations: np.ndarray, skeleton: Skeleton, settings: TransferSettings) -> np.ndarray:
    """`rotations` (T, 22, 3, 3) with less pitch and roll for a huge head. It still looks where the source's does."""
    body, joints = Body(skeleton), [JOINT["neck"], JOINT["head"]]
    trunk = np.linalg.norm(average_sides(skeleton.joints, "shoulder") - average_sides(skeleton.joints, "hip"))
    share = min(settings.largest_nodding_head * trunk / body.point_radii[body.points_of("head")[0]], 1)
    rotations[:, joints] = rotvec_to_matrix(matrix_to_rotvec(rotations[:, joints]) * [share, 1, share])
    return rotations


def _measure_air(lowest: np.ndarray, fps: float, settings: TransferSettings) -> np.ndarray:
    """(T,) how far the body's `lowest` point (T,) is above its ground, which is that curve less its brief peaks."""
    reach = round(settings.longest_flight_seconds * fps / 2)
    valleys = sliding_window_view(np.pad(lowest, 2 * reach, mode="edge"), 2 * reach + 1).min(1)
    return np.asarray(lowest - sliding_window_view(valleys, 2 * reach + 1).max(1))


def _match_heights(
    performer: PosedBody,
    unplaced: PosedBody,
    heights: np.ndarray,
    air: np.ndarray,
    fps: float,
    settings: TransferSettings,
) -> np.ndarray:
    """(T,) the root's height that puts the body's lowest parts at `heights` (T, 42).

    In flight the hips follow the source's, from the take-off's offset to the landing's, and rise only if some part
    would hit the ground.
    """
    above = performer.heights - performer.heights.min(1, keepdims=True)
    weights = np.exp(-above / settings.standing_band)
    standing = (weights * (heights - unplaced.heights)).sum(1) / weights.sum(1)
    hips = average_sides(performer.joints - unplaced.joints, "hip")[:, 2] + heights.min(1) - performer.heights.min(1)
    grounded = np.flatnonzero(air < settings.standing_band)
    offsets = np.interp(np.arange(len(air)), grounded, (standing - hips)[grounded])
    root = hips + smooth_frames(offsets, fps, settings)
    sunk = (heights.min(1) - air - root - unplaced.heights.min(1)).clip(0) * (air >= settings.standing_band)
    return np.asarray(root + smooth_peaks(sunk, round(settings.smoothing_seconds * fps)))
