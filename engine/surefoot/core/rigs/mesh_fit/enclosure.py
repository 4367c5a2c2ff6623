"""Grow the capsules until they touch the floor before the mesh does."""

from itertools import product

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import rotvec_to_matrix, transpose
from ...motion.skeleton import JOINT_COUNT, PARENTS, Skeleton
from ...motion.transforms import compute_swing, normalise
from ...scene.body import Body
from ..incremental import Incremental
from ..rest_pose import UP
from .settings import MeshFitSettings
from .skin import is_adjacent
from .surface import Surface


def enclose_skin(motion: Motion, surface: Surface, settings: MeshFitSettings) -> Incremental[Skeleton]:
    """Return the motion's skeleton, with its capsules grown wherever the motion brings `surface` near the floor."""
    skeleton, body, tilt = motion.skeleton, Body(motion.skeleton), settings.floor_tilt
    positions, rotations = motion[:: -(-len(motion) // settings.sample_frames)].in_world()
    # A sample is one frame over one floor, the level floor first. `ups` is that floor's normal in each joint's frame.
    normals = normalise(np.array([[0, 0, 1], [tilt, 0, 1], [-tilt, 0, 1], [0, tilt, 1], [0, -tilt, 1]]))
    heights = np.concatenate([normal @ transpose(positions) for normal in normals])
    ups = np.concatenate([normal @ rotations for normal in normals])
    offsets, radii, owners = body.point_offsets.copy(), body.point_radii.copy(), body.point_joints
    band_top = body.heights(body.carry(positions, rotations)).min(1) + settings.floor_band * skeleton.size
    parts = np.where(surface.rest.find_heels(skeleton.joints), -1, surface.rest.joints)  # those are part of the sole
    for joint in np.unique(parts[parts >= 0]):
        yield
        part = surface.take(parts == joint)
        reach = np.linalg.norm(part.rest.vertices - skeleton.joints[joint], axis=1).max()
        if not (positions[:, joint, 2] - reach < band_top).any():
            continue
        mesh_bottom = part.pose(heights[..., None], ups[:, :, None]).min((1, 2))
        own_points = np.flatnonzero(owners == (joint if joint in owners else PARENTS[joint]))
        is_foot = joint in owners[body.foot_points]
        may_touch = np.tile(mesh_bottom[: len(band_top)] < band_top, len(normals))
        if is_foot:
            may_touch &= ups[:, joint, 1] < settings.upright_foot_cosine
        # Each step covers the sample in which the mesh reaches furthest below the capsules around it.
        for _ in range(settings.max_growth_steps):
            point_bottoms = heights[:, owners] + (ups[:, owners] * offsets).sum(-1) - radii
            exposed = np.where(may_touch, point_bottoms[:, is_adjacent(joint, owners)].min(1) - mesh_bottom, 0)
            if exposed[sample := exposed.argmax()] < settings.tolerance:
                break
            point = own_points[point_bottoms[sample, own_points].argmin()]
            ends, up = [point, point ^ 1], ups[sample, owners[point]]  # a capsule's ends are consecutive points
            if is_foot:  # raise it by as much as its radius grows, so that the sole stays in place
                growth = exposed[sample] / (1 - up[1])
                offsets[ends] += growth * UP
            else:  # half from the radius and half from moving the end, so that the far side stays in place
                growth = exposed[sample] / 2
                offsets[point] -= growth * up
            radii[ends] += growth
    return Skeleton(skeleton.joints, np.column_stack([offsets.reshape(-1, 6), radii[::2]]))


def make_tumbling_motion(skeleton: Skeleton, settings: MeshFitSettings) -> Motion:
    """Return the rest pose in 64 orientations, and again with bent joints, so that no part hides behind another."""
    downs = np.array(list(product((-3.0, -1.0, 1.0, 3.0), repeat=3)))
    bends = np.random.default_rng(0).normal(0, settings.fallen_bend_radians, (len(downs), JOINT_COUNT, 3))
    downs, rotations = np.vstack([downs, downs]), rotvec_to_matrix(np.vstack([np.zeros_like(bends), bends]))
    rotations[:, 0] = compute_swing(downs, np.array([0.0, 0.0, -1.0]))
    return Motion(rotations, np.zeros_like(downs), 1, skeleton)
