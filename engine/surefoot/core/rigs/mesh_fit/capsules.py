"""The capsule body, fitted to a character's mesh."""

from dataclasses import replace

import numpy as np

from ...motion.motion import Motion
from ...motion.skeleton import JOINT, Skeleton
from ...motion.transforms import normalise
from ...scene.body import FOOT_PARTS, SIDES, Body, Capsule
from ..incremental import Incremental, run_to_end
from ..rest_pose import FORWARD, UP, average_sides
from .enclosure import enclose_skin, make_tumbling_motion
from .feet import fit_foot_capsules
from .skin import TRUNK, Skin

_REACH = 0.25
"""Metres, on an adult, from a capsule's axis. What is further out is a prop, a cape or hair."""
_SLICE = 0.05
"""Metres, on an adult, above and below a capsule of the trunk, within which the mesh gives its girth."""
_FEWEST_VERTICES = 8
_BULK = (0.02, 0.98)
"""The quantiles of a part's vertices that are taken for its two sides."""


def fit_capsules(
    motion: Motion, skin: Skin, toes_bend: tuple[bool, ...] = (True, True), may_fall: bool = False
) -> Motion:
    """The same motion, on a skeleton whose capsules follow `skin`. Parts that have no mesh keep the usual ones.

    They enclose the mesh where the motion brings it near the floor, or on all sides for a body that `may_fall`.
    """
    return replace(motion, skeleton=run_to_end(fit_capsules_incrementally(motion, skin, toes_bend, may_fall)))


def fit_capsules_incrementally(
    motion: Motion, skin: Skin, toes_bend: tuple[bool, ...], may_fall: bool
) -> Incremental[Skeleton]:
    """The skeleton of `fit_capsules`."""
    joints, size, capsules = motion.skeleton.joints.copy(), motion.skeleton.size, _spaced(motion.skeleton)
    skin = yield from skin.near(capsules, _REACH * size)
    rows = np.empty((len(capsules), 7))
    for row, capsule in zip(rows, capsules, strict=True):
        yield
        row[:] = _girth(capsule, skin, size)
    names = [capsule.name for capsule in capsules]
    for side, outward, bends in zip(SIDES, (1, -1), toes_bend, strict=True):
        yield
        ankle, ball = JOINT[f"{side}_ankle"], JOINT[f"{side}_foot"]
        if len(shoe := skin.on(ankle, ball)) >= _FEWEST_VERTICES:
            parts = [names.index(f"{side}_{part}") for part in FOOT_PARTS]
            rows[parts] = fit_foot_capsules(shoe, joints[ball], outward, size, bends)
            if not bends:
                joints[ball] = rows[parts[1], :6].reshape(2, 3).mean(0)
    rows[:, :6] -= np.tile(joints[[capsule.joint for capsule in capsules]], 2)
    skeleton = yield from enclose_skin(replace(motion, skeleton=Skeleton(joints, rows)), skin)
    return (yield from enclose_skin(make_tumbling_motion(skeleton), skin, within=np.inf)) if may_fall else skeleton


def _spaced(skeleton: Skeleton) -> list[Capsule]:
    """The usual capsules, with the trunk's at their usual heights: rigs put their spine joints anywhere."""
    capsules, mean = list(Body(skeleton).capsules), Body(Skeleton.mean())
    usual, own = (
        [average_sides(each.joints, part)[1] for part in ("hip", "shoulder")] for each in (mean.skeleton, skeleton)
    )
    for index, capsule in enumerate(capsules):
        if capsule.joint in TRUNK:
            rise = np.interp(mean.capsules[index].ends[0, 1], usual, own) - capsule.ends[0, 1]
            capsules[index] = capsule._replace(ends=capsule.ends + rise * UP)
    return capsules


def _girth(capsule: Capsule, skin: Skin, size: float) -> list[float]:
    """Its two ends and its radius."""
    along = normalise(capsule.ends[1] - capsule.ends[0])
    side = normalise(np.cross(FORWARD, along))
    axes, origin = np.array([along, side, np.cross(along, side)]), capsule.ends.mean(0)
    is_limb = capsule.name.endswith(("thigh", "shin", "arm"))
    is_trunk = capsule.limb == "trunk" and capsule.name != "head"
    if is_trunk:
        part = skin.on(*TRUNK, JOINT["left_hip"], JOINT["right_hip"])
        part = part[np.abs(part[:, 1] - origin[1]) < _SLICE * size]
    else:
        part = skin.on(capsule.joint)
        if is_limb:  # it tapers, and meets the floor with its far end
            part = part[(part - origin) @ along > 0]
    if len(part) < _FEWEST_VERTICES or capsule.name.endswith(FOOT_PARTS):
        return [*capsule.ends.ravel(), capsule.radius]

    low, high = np.quantile((part - origin) @ axes.T, _BULK, axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    radius = half[2] if is_trunk else half[1:].min() if capsule.name.endswith("hand") else half[1:].mean()
    radius = max(radius, capsule.radius / 4)
    if is_limb:
        ends = capsule.ends + centre[1:] @ axes[1:]
    else:
        centre[1] *= not is_trunk
        ends = origin + centre @ axes + np.outer([-1, 1], along) * max(half[0] - radius, radius / 10)
    return [*ends.ravel(), radius]
