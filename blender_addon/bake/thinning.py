"""Sparse keys.

Errors add up along a limb and pass through a rig's constraints, so they are measured by playing the keys.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.motion.transforms import extract_rotation
from ..rig.animation.curves import Keys, group_by_property
from ..rig.animation.keyframes import BREAKDOWN, key_changes, make_smooth_keyframes
from ..rig.reading import RigReading
from ..steps import Steps, StepStatus, map_chunks, work_to_steps
from .hermite_fit import HermiteFit, ThinningSettings

BONE_RADIUS = 0.1
"""Metres. The tolerance holds for every point this near a body bone's head, and so for a sole or a hand."""
_LEVER = {"rotation_quaternion": 2.0, "rotation_axis_angle": 2.0, "rotation_euler": 1.0}
"""Radians of turn for one unit of the property."""
THINNING = StepStatus("Thinning the keys", 1.0)

Play = Callable[[Keys, np.ndarray], Steps[np.ndarray]]
"""Plays keys in Blender at some rows (n,), and returns the body bones (n, B, 4, 4) in the world, in metres."""
_DEFAULT_SETTINGS = ThinningSettings()


def thin_keys(
    keys: Keys,
    frames: range,
    reading: RigReading,
    tolerance: float,
    play: Play,
    poses: Sequence[int] = (),
    tuning: ThinningSettings = _DEFAULT_SETTINGS,
) -> Steps[Keys]:
    """Keyframes that play within `tolerance` metres of `keys`, which have a value for each of `frames`.

    poses: the rows of an animator's own keys. The whole body is then keyed on those, and on breakdowns that it shares.
    """
    weights, fits = _compute_weights(reading), {}
    # What is no part of the body, such as a camera or a rig's switch, stays exact.
    result: Keys = {}
    times = np.array(frames)
    body = {channel: values for channel, values in keys.items() if weights.get(channel.path)}
    for channel in keys.keys() - body.keys():
        yield THINNING
        result[channel] = key_changes(times, keys[channel])
    groups = {tuple(body): np.column_stack(list(body.values()))} if poses else group_by_property(body)
    loosest = tolerance * (tuning.shared_slack if poses else 1)
    for channels, values in groups.items():
        yield THINNING
        fits[channels] = HermiteFit(values, np.array([weights[each.path] for each in channels]), tuning, poses)
        yield from work_to_steps(THINNING, fits[channels].thin(loosest))
    rows = np.arange(len(frames))
    wanted = yield from play(keys, rows)
    errors = np.array([fit.errors for fit in fits.values()])
    while True:
        for channels, fit in fits.items():
            yield THINNING
            for channel, values, slopes in zip(channels, fit.values[fit.knots].T, fit.slopes.T, strict=True):
                result[channel] = make_smooth_keyframes(frames.start + fit.knots, values, slopes)
                if poses:
                    result[channel]["type"] = BREAKDOWN * ~np.isin(fit.knots, poses)
        if not len(rows):
            return {channel: result[channel] for channel in keys}
        played = yield from play(result, rows)
        too_far = rows[(yield from _measure_errors(played, wanted[rows])) > tolerance]
        allowed = np.full(len(frames), loosest)
        allowed[too_far] = tuning.refined_share * errors[:, too_far].max(0)
        for fit in fits.values():
            yield from work_to_steps(THINNING, fit.refine(allowed))
        before, errors = errors, np.array([fit.errors for fit in fits.values()])
        rows = np.flatnonzero((errors != before).any(0))


def _compute_weights(reading: RigReading) -> dict[str, float]:
    """For each property's path, roughly how many metres the body moves for one unit of it."""
    rig, tree = reading.rig, reading.rig.tree
    poses = reading.to_world[0] @ reading.samples.poses[0]
    heads = poses[rig.body_bones, :3, 3]
    reaches = dict.fromkeys(tree.names, BONE_RADIUS)
    for bone in range(len(heads)):
        for above in tree.ancestors(bone):
            reach = BONE_RADIUS + float(np.linalg.norm(heads[bone] - heads[above]))
            reaches[tree.names[above]] = max(reaches[tree.names[above]], reach)
    if rig.controls:
        reaches = {control: reaches[bone] for control, bone in rig.controls.following + rig.controls.snapped}
    weights: dict[str, float] = {}
    for name, reach in reaches.items():
        path = rig.bones[rig.index[name]].path
        weights |= {f"{path}.{rotation}": lever * reach for rotation, lever in _LEVER.items()}
        weights[f"{path}.location"] = float(np.linalg.norm(poses[rig.index[name], :3, 0]))
    return weights


def _measure_errors(played: np.ndarray, wanted: np.ndarray) -> Steps[np.ndarray]:
    """(n,) a bound on how far any point within `BONE_RADIUS` of a bone's head is from its wanted position."""

    def measure_chunk(rows: slice) -> np.ndarray:
        moved = np.linalg.norm((played[rows] - wanted[rows])[..., :3, 3], axis=-1)
        turned = np.linalg.norm(
            extract_rotation(played[rows]) - extract_rotation(wanted[rows]), axis=(-1, -2)
        ) / np.sqrt(2)
        return (moved + BONE_RADIUS * turned).max(1)

    return np.concatenate((yield from map_chunks(THINNING, len(played), measure_chunk)))
