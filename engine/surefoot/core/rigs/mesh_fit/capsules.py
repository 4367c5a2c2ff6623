"""Fit each capsule to its part of the mesh, then the feet to the shoes, then grow them all to enclose the mesh."""

from dataclasses import replace

import numpy as np

from ...motion.leg_ik import ANKLES, KNEES
from ...motion.motion import Motion
from ...motion.skeleton import JOINT, Skeleton
from ...motion.transforms import normalise
from ...scene.body import FOOT_PARTS, SIDES, Body, Capsule
from ..incremental import Incremental, run_to_end
from ..rest_pose import FORWARD, UP, average_sides
from .enclosure import enclose_skin, make_tumbling_motion
from .feet import fit_foot_capsules
from .settings import MESH_FIT_SETTINGS, MeshFitSettings
from .skin import TRUNK, Skin
from .surface import Surface, pick_outermost

_ADULT_HEIGHT = 1.72


def fit_capsules(
    motion: Motion,
    skin: Skin,
    toes_bend: tuple[bool, ...] = (True, True),
    may_fall: bool = False,
    settings: MeshFitSettings = MESH_FIT_SETTINGS,
) -> Motion:
    """Return the motion on a skeleton whose capsules follow `skin`. Parts that have no mesh keep the default ones.

    The capsules enclose the mesh where the motion brings it near the floor, or on all sides if the body `may_fall`.
    `toes_bend` says, for the left and the right foot, whether the rig has a toe joint.
    """
    skin = skin.take(run_to_end(find_body_vertices(motion.skeleton, skin, settings)))
    surface = Surface.from_rigid_skin(skin.take(run_to_end(pick_outermost(skin))), motion.skeleton)
    fitting = fit_capsules_incrementally(motion, skin, surface, toes_bend, may_fall, settings)
    return replace(motion, skeleton=run_to_end(fitting))


def find_body_vertices(
    skeleton: Skeleton, skin: Skin, settings: MeshFitSettings = MESH_FIT_SETTINGS
) -> Incremental[np.ndarray]:
    """(V,) false for what is too far from the bones to be the body. A head makes much of a cartoon's height."""
    size = max(skeleton.size, np.ptp(np.quantile(skin.vertices[:, 1], settings.extent_quantiles)) / _ADULT_HEIGHT)
    return skin.find_near(_build_default_capsules(skeleton), settings.max_distance * size, settings.max_bulk)


def fit_capsules_incrementally(
    motion: Motion,
    skin: Skin,
    surface: Surface,
    toes_bend: tuple[bool, ...],
    may_fall: bool,
    settings: MeshFitSettings = MESH_FIT_SETTINGS,
) -> Incremental[Skeleton]:
    """Compute the skeleton of `fit_capsules`, with pauses, from the body's own vertices."""
    joints, size = motion.skeleton.joints.copy(), motion.skeleton.size
    defaults = _build_default_capsules(motion.skeleton)
    ankles = ANKLES[(skin.joints == KNEES[1]).astype(int)]
    skin = skin._replace(joints=np.where(skin.find_heels(joints), ankles, skin.joints))
    fitted = np.empty((len(defaults), 7))
    for row, capsule in zip(fitted, defaults, strict=True):
        yield
        row[:] = _fit_capsule(capsule, skin, size, settings)
    names = [capsule.name for capsule in defaults]
    for side, outward, bends in zip(SIDES, (1, -1), toes_bend, strict=True):
        yield
        ankle, ball = JOINT[f"{side}_ankle"], JOINT[f"{side}_foot"]
        if len(shoe := skin.select(ankle, ball)) >= settings.min_vertices:
            parts = [names.index(f"{side}_{part}") for part in FOOT_PARTS]
            fitted[parts] = fit_foot_capsules(shoe, joints[ball], outward, size, bends, settings)
            if not bends:
                joints[ball] = fitted[parts[1], :6].reshape(2, 3).mean(0)
    # A thick leg or a low belly must not bear the body while it stands.
    is_foot = np.array([name.endswith(FOOT_PARTS) for name in names])
    bottoms = fitted[:, [1, 4]] - fitted[:, 6:]
    least = bottoms[is_foot].min() + settings.leg_clearance * size + fitted[:, 6:] / 3
    fitted[:, [1, 4]] += np.maximum(least - bottoms, 0) * ~is_foot[:, None] * [1, 0.99]  # the ends stay apart
    fitted[:, :6] -= np.tile(joints[[capsule.joint for capsule in defaults]], 2)  # stored relative to their joints
    motion = replace(motion, skeleton=Skeleton(joints, fitted))
    skeleton = yield from enclose_skin(motion, surface, settings)
    if may_fall:
        tumbling = make_tumbling_motion(skeleton, settings)
        skeleton = yield from enclose_skin(tumbling, surface, replace(settings, floor_band=np.inf))
    return skeleton


def _build_default_capsules(skeleton: Skeleton) -> list[Capsule]:
    """Return the body's capsules with those of the trunk at average heights, since rigs put spine joints anywhere."""
    capsules, mean = list(Body(skeleton).capsules), Body(Skeleton.mean())
    mean_trunk, trunk = (
        [average_sides(each.joints, part)[1] for part in ("hip", "shoulder")] for each in (mean.skeleton, skeleton)
    )
    for index, capsule in enumerate(capsules):
        if capsule.joint in TRUNK:
            rise = np.interp(mean.capsules[index].ends[0, 1], mean_trunk, trunk) - capsule.ends[0, 1]
            capsules[index] = capsule._replace(ends=capsule.ends + rise * UP)
    return capsules


def _fit_capsule(capsule: Capsule, skin: Skin, size: float, settings: MeshFitSettings) -> list[float]:
    """Return two ends and a radius, from the bounding box of the capsule's vertices in its own axes."""
    along = normalise(capsule.ends[1] - capsule.ends[0])
    side = normalise(np.cross(FORWARD, along))
    axes, origin = np.array([along, side, np.cross(along, side)]), capsule.ends.mean(0)
    is_limb = capsule.name.endswith(("thigh", "shin", "arm"))
    is_trunk = capsule.limb == "trunk" and capsule.name != "head"
    if is_trunk:
        vertices = skin.select(*TRUNK, JOINT["left_hip"], JOINT["right_hip"])
        vertices = vertices[np.abs(vertices[:, 1] - origin[1]) < settings.slice_height * size]
    else:
        vertices = skin.select(capsule.joint)
        if is_limb:  # a limb tapers, and it is the far half that meets the floor
            vertices = vertices[(vertices - origin) @ along > 0]
    if len(vertices) < settings.min_vertices or capsule.name.endswith(FOOT_PARTS):
        return [*capsule.ends.ravel(), capsule.radius]
    low, high = np.quantile((vertices - origin) @ axes.T, settings.extent_quantiles, axis=0)
    centre, half_extents = (low + high) / 2, (high - low) / 2
    if is_trunk:  # its capsules lie across the body, so the radius is half the depth
        radius = half_extents[2]
    else:
        radius = half_extents[1:].min() if capsule.name.endswith("hand") else half_extents[1:].mean()
    radius = max(radius, capsule.radius / 4)
    if is_limb:
        ends = capsule.ends + centre[1:] @ axes[1:]
    else:
        if is_trunk:  # it stays at its height
            centre[1] = 0
        ends = origin + centre @ axes + np.outer([-1, 1], along) * max(half_extents[0] - radius, radius / 10)
    return [*ends.ravel(), radius]
