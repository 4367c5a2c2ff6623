"""One retarget, from the click to the restored keys. If it fails or is cancelled, the character plays what it did."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from .. import compat
from ..addresses import Finder, find_scene, make_finder
from ..bake.clip import ArmatureClip
from ..bake.results import WRITING, draft_blank_result, fill_draft, get_shown_result
from ..bake.takes import hide_take, show_take
from ..colliders import list_colliders
from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT_COUNT, PARENTS
from ..core.motion.transforms import transform_points
from ..core.progress import Enough
from ..core.report import Report
from ..core.rigs.transfer.body import measure_leg, transfer_motion
from ..core.rigs.transfer.contacts import transfer_contacts
from ..engine.session import get_engine
from ..error_prefix import prefix_errors
from ..io.extra_poses import store_extra_poses
from ..push.preview import live
from ..restore.inherited import store_interpretation
from ..restore.run import RestoreRun
from ..rig.animation.curves import CurveChannel, Keys, has_channel, read_channel, set_channel
from ..rig.animation.drafts import DraftBlocks, run_with_drafts
from ..rig.animation.keyframes import make_plain_keyframes
from ..rig.checks import check_keyable, check_readable
from ..rig.constraints import RETARGETED_KEY, follow_played_action, keep_own_values
from ..rig.posing import make_pose_keys
from ..rig.reading import RigReading
from ..rig.rig import Rig
from ..steps import Steps, StepStatus, fill_waits, report_as, scale_progress, work_to_steps
from .fingers import make_finger_keys
from .resting import RestingCharacter, read_at_rest
from .source import Performance, read_performance

_RETARGETING = StepStatus("Retargeting", 0.15)
_RESTORE_FROM = 0.2
"""The share of the progress bar that comes before the restore."""
_SWITCHES = (".influence", ".enabled", '"]')
"""The ends of the paths of constraints' switches, and of a control rig's."""
_PROP_HEIGHT, _PROP_REACH = 0.05, 1.0
"""Metres. A collider this high, and this near to the path, is a prop that the clip lines up with."""


def retarget(context: Context, source: Object, target: Object, enough: Enough) -> Steps[list[Report]]:
    """Raises at once for what it can refuse."""
    if source == target:
        raise SurefootError(f"{source.name} is both the source and the target. Select the character to put it on.")
    with prefix_errors(target.name, True):
        check_readable(target)
        check_keyable(target, Rig.from_armature(target))
    with prefix_errors(source.name, True):
        clip = ArmatureClip(source, context.scene)
    get_engine(context)  # it starts up meanwhile
    return _run(clip, make_finder(target), partial(find_scene, context.scene.as_pointer()), enough)


def _run(clip: ArmatureClip, target: Finder, scene: Finder, enough: Enough) -> Steps[list[Report]]:
    def read_source() -> Steps[Performance]:
        with prefix_errors(clip.name, True):
            return (yield from scale_progress(read_performance(clip), 0, _RETARGETING.done))

    def read_target() -> Steps[RestingCharacter]:
        with prefix_errors(target().name, True):
            return (yield from report_as(_RETARGETING, read_at_rest(target, scene, clip.setup.frames)))

    performance, character = yield from fill_waits(read_source(), read_target())
    yield _RETARGETING
    if performance.space[0] * character.reading.space[0, 0] < 0:
        performance = performance.mirrored()
    motion = yield from _place_motion(performance, character.reading, scene())
    if contacts := performance.interpretation.contacts:
        contacts = yield from work_to_steps(_RETARGETING, transfer_contacts(contacts, performance.motion, motion))
        performance = replace(performance, interpretation=replace(performance.interpretation, contacts=contacts))
    keys = {
        channel: make_plain_keyframes(performance.frames[:1], np.array([value]))
        for channel, value in character.held.items()
    }
    keys |= yield from report_as(_RETARGETING, make_pose_keys(character.reading, motion))
    keys |= yield from work_to_steps(_RETARGETING, make_finger_keys(target, character.reading, performance.fingers))

    action = yield from report_as(_RETARGETING, run_with_drafts(partial(_write_action, target, performance, keys)))
    with _play_unless_failed(target, action, list(keys)):
        run = RestoreRun(bpy.context, [target()], enough)
        run.targets[0].clip.known_skin = character.skin
        for override in performance.overrides:
            run.targets[0].propose_override(override)
        return (yield from scale_progress(run.restore(), _RESTORE_FROM, 1))


def _place_motion(performance: Performance, reading: RigReading, scene: Scene) -> Steps[Motion]:
    """The motion on the character, which moves about its own origin as the source does about the source's.

    Among props it takes the source's own place and path instead.
    """
    space, carriers = reading.space.diagonal()[:3], reading.binding.carriers
    rigid = [joint for joint in range(1, JOINT_COUNT) if carriers[joint] == carriers[PARENTS[joint]]]
    keeps_path = performance.space[2] == space[2] and _is_among_props(performance, scene)
    start, origin = (
        place * [1, 1, 0] * (not keeps_path) for place in (performance.origin, reading.samples.world[0, :3, 3])
    )
    source = performance.motion.shifted(-start * performance.space)
    skeleton, surface = reading.motion.skeleton, reading.surface
    motion = yield from work_to_steps(_RETARGETING, transfer_motion(source, skeleton, rigid, keeps_path, surface))
    return motion.shifted((origin + np.array([0, 0, scene.surefoot.floor_height])) * space)


def _is_among_props(performance: Performance, scene: Scene) -> bool:
    path, reach = performance.motion.root[:, :2], _PROP_REACH * measure_leg(performance.motion.skeleton)
    for obj in list_colliders(scene):
        corners = transform_points(np.array(obj.matrix_world), np.array(obj.bound_box))
        corners = (corners - [0, 0, scene.surefoot.floor_height]) * performance.space
        low, high = corners.min(0), corners.max(0)
        if high[2] > _PROP_HEIGHT and ((path > low[:2] - reach) & (path < high[:2] + reach)).all(1).any():
            return True
    return False


def _write_action(target: Finder, performance: Performance, keys: Keys, drafts: DraftBlocks) -> Steps[str]:
    """Returns the new action's name."""
    draft = draft_blank_result(target(), drafts)
    yield from fill_draft(draft, performance.frames, keys)
    yield WRITING._replace(long=True)
    store_extra_poses(draft.get(), performance.motion.extra_poses)
    draft.get()[RETARGETED_KEY] = True
    store_interpretation(draft.get(), performance.interpretation, performance.frames)
    yield WRITING._replace(long=True)
    return draft.keep(f"{performance.name} on {target().name}").name


@contextmanager
def _play_unless_failed(target: Finder, name: str, channels: list[CurveChannel]) -> Iterator[None]:
    """Makes the action of this `name` the armature's own, and takes all of that back if the block raises."""
    live.stop()
    armature, action = target(), bpy.data.actions[name]
    had_animation, result = armature.animation_data is not None, get_shown_result(armature)
    hide_take(armature)
    animation = armature.animation_data_create()
    before, slot = animation.action, compat.get_slot(animation)
    blend = animation.action_blend_type, animation.action_influence, animation.action_extrapolation
    values = {channel: read_channel(armature, channel) for channel in channels}
    # An undo makes references stale, so actions are found again by name.
    own, shown = (each and (each.name, each.library and each.library.filepath) for each in (before, result))
    is_orphaned = bool(before and not before.library and not before.use_fake_user)
    if is_orphaned:
        before.use_fake_user = True
    keep_own_values(armature, (each for each in channels if each.path.endswith(_SWITCHES)))
    compat.assign(animation, action, action.surefoot.slot)
    follow_played_action(armature)
    animation.action_blend_type, animation.action_influence, animation.action_extrapolation = "REPLACE", 1.0, "HOLD"
    try:
        yield
    except BaseException:
        if action := bpy.data.actions.get(name):
            with suppress(SurefootError):  # the armature was deleted
                armature = target()
                if (animation := armature.animation_data) and animation.action == action:
                    compat.assign(animation, before := own and bpy.data.actions.get(own), slot)
                    animation.action_blend_type, animation.action_influence, animation.action_extrapolation = blend
                    follow_played_action(armature)
                    for channel in (channel for channel in values if has_channel(armature, channel)):
                        set_channel(armature, channel, values[channel])
                    if before and is_orphaned:
                        before.use_fake_user = False
                    if result := shown and bpy.data.actions.get(shown):
                        show_take(armature, result)
                    if not had_animation:
                        armature.animation_data_clear()
            bpy.data.actions.remove(action)
        raise
