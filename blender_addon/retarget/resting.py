"""Reads the character that receives a motion, in its rest pose, whatever it plays now."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..bake.clip import pick_spot_rows
from ..bake.records import RESTORED
from ..bake.results import show_source
from ..core.rigs.mesh_fit.skin import Skin
from ..rig.animation.curves import CurveChannel, has_channel, read_channel, set_channel
from ..rig.animation.playback import list_all_curves
from ..rig.checks import check_samples
from ..rig.constraints import break_cycles
from ..rig.reading import READING, RigReading, get_frame_rate, get_scene_unit, read_motion
from ..rig.rig import Rig
from ..rig.rotation_modes import get_rotation_property
from ..rig.sampling import PoseSamples, copy_temporarily, sample_poses
from ..rig.skin import read_skin
from ..steps import Steps, map_chunks, work_to_steps

_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


class RestingCharacter(NamedTuple):
    """`reading` has a sample for each frame, but a motion of one. `held` are the values that put it at rest."""

    reading: RigReading
    skin: Skin | None
    held: dict[CurveChannel, float]


def read_at_rest(
    find_armature: Callable[[], Object], find_scene: Callable[[], Scene], frames: range
) -> Steps[RestingCharacter]:
    yield READING._replace(long=True)
    rig = Rig.from_armature(find_armature())
    with copy_temporarily(find_armature()) as copy:
        show_source(copy, RESTORED)
        held = _list_rest_values(copy, rig)

    def sample(some: Sequence[int]) -> PoseSamples:
        with copy_temporarily(find_armature()) as copy:
            show_source(copy, RESTORED)
            if animation := copy.animation_data:
                animation.action, animation.use_nla = None, False
            for channel, value in (held | {CurveChannel(path, 0): value for path, value in rig.released}).items():
                set_channel(copy, channel, value)
            break_cycles(copy, dict(rig.released))
            return sample_poses(copy, find_scene(), rig, some)

    yield READING._replace(long=True)
    samples = sample([frames[row] for row in pick_spot_rows(frames)])
    if samples.is_close_to(samples[:1]):
        first = samples.world[0], samples.poses[0], samples.channels[0]
        samples = PoseSamples(*(np.broadcast_to(each, (len(frames), *each.shape)) for each in first))
    else:  # a parent or a constraint moves it
        samples = PoseSamples.concatenate(
            (yield from map_chunks(READING, len(frames), lambda rows: sample(frames[rows])))
        )
    yield from work_to_steps(READING, check_samples(rig, samples[:1], frames))
    skin = yield from read_skin(find_armature(), find_scene(), rig)
    reading = yield from read_motion(rig, samples[:1], get_frame_rate(find_scene()), get_scene_unit(find_scene()), skin)
    return RestingCharacter(replace(reading, samples=samples), skin, held)


def _list_rest_values(armature: Object, rig: Rig) -> dict[CurveChannel, float]:
    """Whatever its own animation moves goes to rest, and so does its body. The object stays where it is.

    A bone keeps an even scale, which is part of the character's look.
    """
    animated = {CurveChannel.from_curve(curve) for curve in list_all_curves(armature)}
    on_object = (
        each for each in animated if each.path.removeprefix("delta_") in _AT_REST and has_channel(armature, each)
    )
    values = {channel: read_channel(armature, channel) for channel in on_object}
    for bone in armature.pose.bones:
        path = bone.path_from_id()
        for name in ("location", get_rotation_property(bone.rotation_mode), "scale"):
            now = getattr(bone, name)[:]
            rest = now if name == "scale" and np.ptp(now) < 1e-4 * max(now) else _AT_REST[name]
            channels = [CurveChannel(f"{path}.{name}", component) for component in range(len(rest))]
            if not animated.isdisjoint(channels) or (bone.name in rig.index and now != rest):
                values |= dict(zip(channels, map(float, rest), strict=True))
    return values
